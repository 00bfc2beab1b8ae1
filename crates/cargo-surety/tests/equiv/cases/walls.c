// Arithmetic on which a search over bits does not end.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))

uint32_t ones_by_loop(uint64_t x) { uint32_t n = 0; for (int i = 0; i < 64; i++) n += (x >> i) & 1; return n; }
uint32_t ones_but_the_last(uint64_t x) { uint32_t n = 0; for (int i = 0; i < 63; i++) n += (x >> i) & 1; return n; }
int ones_by_branch(uint64_t x) { int n = 0; for (int i = 0; i < 64; i++) if (x & 1ull << i) n++; return n; }
uint32_t ones_by_masks(uint64_t x) {
  x -= (x >> 1) & 0x5555555555555555;
  x = (x & 0x3333333333333333) + ((x >> 2) & 0x3333333333333333);
  return ((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}
uint32_t ones_by_table(uint64_t x) {
  static const uint8_t ones[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  uint32_t n = 0;
  for (int i = 0; i < 16; i++) n += ones[x >> 4 * i & 15];
  return n;
}
int parity(uint64_t x) { for (int by = 32; by; by /= 2) x ^= x >> by; return x & 1; }

static uint32_t round_of(uint32_t *s, uint32_t word) {
  uint32_t choice = (s[1] & s[2]) | (~s[1] & s[3]), majority = (s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]);
  uint32_t next = ROTATE(s[0], 5) + choice + majority + word + 0x5a827999;
  s[3] = s[2], s[2] = ROTATE(s[1], 30), s[1] = s[0];
  return s[0] = next;
}
uint32_t rounds(uint32_t a, uint32_t b) {
  uint32_t s[4] = {a, b, 0x98badcfe, 0x10325476};
  for (int i = 0; i < 64; i++) round_of(s, i & 1 ? a : b);
  return s[0] ^ s[1] ^ s[2] ^ s[3];
}
uint32_t rounds_with_a_slip(uint32_t a, uint32_t b) { return rounds(a, b); }
uint32_t rounds_with_a_needle(uint32_t a, uint32_t b) { return rounds(a, b); }

uint32_t words_of_bytes(const uint8_t *p, size_t n) {
  uint32_t h = 7;
  for (size_t i = 0; i + 4 <= n; i += 4) {
    uint32_t k = p[i + 3] + (p[i + 2] << 8) + (p[i + 1] << 16) + ((uint32_t)p[i] << 24);
    k *= 0xcc9e2d51, k = ROTATE(k, 15), k *= 0x1b873593;
    h ^= k, h = ROTATE(h, 13), h = h * 5 + 0xe6546b64;
  }
  return h;
}
uint64_t shifts_for_a_product(const uint8_t *p, size_t n) {
  uint64_t h = 0xcbf29ce484222325;
  while (n--) { h ^= *p++; h += (h << 1) + (h << 4) + (h << 5) + (h << 7) + (h << 8) + (h << 40); }
  return h;
}
uint32_t crc_by_bits(const uint8_t *p, size_t n) {
  uint32_t c = ~0u;
  while (n--) { c ^= *p++; for (int k = 0; k < 8; k++) c = c & 1 ? (c >> 1) ^ 0xedb88320 : c >> 1; }
  return ~c;
}
uint64_t products(uint64_t a, uint64_t b, uint64_t c) { return a * b * c + a * (b + c + 1); }
uint64_t narrow_then_wide(uint32_t a, uint32_t b) { return (uint64_t)a * b % 1000000007 * a % 1000000007; }

#define SCRAMBLED(i) (uint8_t)(((i) * 167 + 13) ^ ((i) * (i) >> 3))
#define FOUR(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#define SIXTEEN(f, i) FOUR(f, i), FOUR(f, i + 4), FOUR(f, i + 8), FOUR(f, i + 12)
#define SIXTY_FOUR(f, i) SIXTEEN(f, i), SIXTEEN(f, i + 16), SIXTEEN(f, i + 32), SIXTEEN(f, i + 48)
static const uint8_t box[256] = {
    SIXTY_FOUR(SCRAMBLED, 0), SIXTY_FOUR(SCRAMBLED, 64), SIXTY_FOUR(SCRAMBLED, 128), SIXTY_FOUR(SCRAMBLED, 192)};
uint8_t equal_tables(const uint8_t *p, size_t n) { uint8_t h = 0; while (n--) h = box[h ^ *p++]; return h; }
uint8_t tables_of_two_widths(const uint8_t *p, size_t n) { return equal_tables(p, n); }
uint8_t unequal_tables(const uint8_t *p, size_t n) { return equal_tables(p, n); }

uint64_t tenth(uint64_t x) { return (unsigned __int128)x * 0xcccccccccccccccd >> 67; }
uint32_t nearly_a_tenth(uint32_t x) { return (uint64_t)x * 0x1999999a >> 32; }
int64_t floor_of_days(int64_t t) { int64_t d = t / 86400; return t % 86400 < 0 ? d - 1 : d; }
uint64_t hours(uint64_t microseconds) { return microseconds / 1000000 / 3600; }
int32_t quotient(int32_t a, int32_t b) { return b == 0 || b == -1 ? 0 : a / b; }
int32_t year_of(uint32_t day) {
  uint32_t era = day / 146097, rest = day - era * 146097;
  return era * 400 + (rest - rest / 1460 + rest / 36524 - rest / 146096) / 365;
}

double polynomial(double x, double y) { return (x * x * 0.5 + y / 3.0) * x - y; }
double reassociated(double a, double b, double c) { return a + b + c; }
double distance(double x, double y) { return sqrt(x * x + y * y); }
double waves(double x, double y) { return sin(x) * exp(y) + pow(x, y) - atan2(y, x); }
float single_waves(float x) { return cosf(x) + logf(x); }
double respelt_wave(int32_t n) { return exp(n < 0 ? -(int64_t)n : n); }
double beyond_std(double x) { return erf(x) + tgamma(x); }
double other_wave(double x) { return sin(x); }
double rounded(double x) { return rint(x) + floor(x) + fabs(x) + fmod(x, 3.0); }
