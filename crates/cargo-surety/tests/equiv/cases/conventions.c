// Signatures that fit their ports with no configuration, and each way to diverge.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int hidden(int x) { return x ^ 5; }
int truth(int x) { return x & 4; }
int order(int a, int b) { return a < b ? -7 : a > b; }
enum colour { RED, GREEN, BLUE };
enum colour next_colour(enum colour c) { return (c + 1) % 3; }

int64_t total(const int16_t *values, size_t count) { int64_t sum = 0; while (count--) sum += *values++; return sum; }
uint8_t length_first(size_t n, const uint8_t *p) { return n ? p[n - 1] : 0; }
size_t digits(const char *s) { size_t n = 0; while (isdigit((unsigned char)s[n])) n++; return n; }
size_t length_of(const char *s) { return strlen(s); }
int compared(const uint8_t *a, size_t n, const uint8_t *b, size_t m) {
  int order = memcmp(a, b, n < m ? n : m);
  return order ? order : (n > m) - (n < m);
}
const char *name_of(bool yes) { return yes ? "yes" : "no"; }
const char *misspelt(bool yes) { return yes ? "yes" : "no"; }
void fill(uint8_t *p, size_t n, uint8_t with) { memset(p, with, n); }
void fill_but_one(uint8_t *p, size_t n, uint8_t with) { if (n) memset(p, with, n - 1); }
void store(uint32_t x, uint8_t out[4]) { for (int i = 0; i < 4; i++) out[i] = x >> 8 * i; }

struct point { int32_t x; uint8_t tag; int64_t y; };
struct point flipped(struct point p) { return (struct point){~p.x, p.tag, ~p.y}; }
void retag(struct point *p, uint8_t tag) { p->tag = tag; }
void retag_and_more(struct point *p, uint8_t tag) { p->tag = tag; if (tag == 200) p->y = 0; }
int64_t height(const struct point *p) { return p ? p->y : -1; }

void halves(uint32_t x, uint16_t *high, uint16_t *low) { *high = x >> 16, *low = x; }
bool checked_sum(int32_t a, int32_t b, int32_t *sum) { return !__builtin_add_overflow(a, b, sum); }
void forgetful(uint8_t x, uint8_t *out) { if (x != 9) *out = x; }

void lost_in_array(uint8_t a[2]) { a[0] ^= 1; }
void lost_in_struct(struct point *p) { p->tag ^= 1; }
void lost_in_vec(uint8_t *p, size_t n) { if (n) p[0] ^= 1; }
uint8_t kept_in_vec(const uint8_t *p, size_t n) { return n ? p[0] : 0; }
size_t kept_in_string(const char *s) { return strlen(s); }

uint8_t *first_of(uint8_t *p, size_t n, uint8_t x) { return memchr(p, x, n); }
uint8_t *last_of(uint8_t *p, size_t n, uint8_t x) { return memchr(p, x, n); }

bool is_low(uint64_t flag) { return flag == 1; }

bool colour_of(char c, enum colour *out) { *out = c == 'r' ? RED : BLUE; return c == 'r' || c == 'b'; }
bool wrong_colour_of(char c, enum colour *out) { *out = GREEN; return c == 'r'; }

uint8_t both_trap(uint8_t x) { if (x == 3) __builtin_trap(); return x; }

bool punned(uint8_t x) { bool b; memcpy(&b, &x, 1); return b; }

int32_t overflows(int32_t x) { return x + 1; }
uint8_t reads_beyond(const uint8_t *p, size_t n) { return p[n] & 0; }
uint8_t reads_before_writing(uint8_t x) { uint8_t y; if (x != 3) y = x; return y; }
uint32_t wraps(uint32_t x) { return x + 1; }
uint8_t both_refuse(uint8_t x) { assert(x != 3); return x; }
uint8_t only_c_refuses(uint8_t x) { assert(x != 3); return x; }
uint8_t always_refuses(uint8_t x) { abort(); }
uint8_t on_the_heap(uint8_t x) { uint8_t *p = malloc(2); p[1] = x; x = p[1]; free(p); return x; }
uint8_t undefined_port(uint8_t x) { return x < 4 ? x : 0; }

static uint32_t counter, other_counter, unseen;
uint32_t ticket(void) { return counter++; }
uint32_t late_slip(void) { return other_counter++; }
bool verbose;
uint8_t by_mode(uint8_t x) { return verbose ? 0 : x; }
uint8_t mode_forgotten(uint8_t x) { return by_mode(x); }
uint8_t leaves_a_trace(uint8_t x) { unseen = x; return x; }
int elsewhere(int);
int calls_elsewhere(int x) { return elsewhere(x); }
int rolls(void) { return rand() & 0; }
int prints(int x) { puts("hello"); return x; }

double some_nan(double x) { return x < 0 ? -NAN : x; }
double zero(double x) { return 0.0 - x; }
