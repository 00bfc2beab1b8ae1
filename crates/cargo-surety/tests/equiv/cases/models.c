// What the engine carries out in place of the C library and the compiler.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

long hex_pair(uint8_t high, uint8_t low) {
  char text[] = {"0123456789abcdef"[high & 15], "0123456789ABCDEF"[low & 15], 0};
  return strtol(text, 0, 16);
}
long lenient(const char *s) { return strtol(s, 0, 10); }
int minutes(int seconds) { return div(seconds, 60).quot; }
long remainder_of(long a, long b) { return ldiv(a, b).rem; }
double eightfold(double x) { return ldexp(x, 3); }

void reversed(uint16_t *p, size_t n) {
  if (n == 0) return;
  uint16_t copy[n];
  for (size_t i = 0; i < n; i++) copy[i] = p[n - 1 - i];
  for (size_t i = 0; i < n; i++) p[i] = copy[i];
}
uint8_t one_too_many(uint8_t x) { uint8_t a[x % 4 + 1], *p = a; p[3] = x; return p[3]; }
int negative_length(int8_t n) { if (n == 0) return 0; char a[(size_t)n]; a[0] = 1; return a[0] - 1; }
