//~ PROVEN
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
int main(void) {
  char *end;
  assert(strtol(" -0x1Fg", &end, 0) == -31 && *end == 'g');
  assert(strtol("0xg", &end, 16) == 0 && *end == 'x');
  assert(strtoll("017", 0, 0) == 15 && strtoul("-1", 0, 10) == ULONG_MAX && strtoull("zZ", 0, 36) == 1295);
  assert(strtol("-9223372036854775809", 0, 10) == LONG_MIN && errno == ERANGE);
  assert(div(-7, 2).quot == -3 && ldiv(-7, 2).rem == -1 && lldiv(7, -2).rem == 1);
  assert(ldexp(3, -1075) == 0x1p-1073 && ldexp(0x1p-1074, 2097) == 0x1p1023 && ldexpf(1, 128) == INFINITY);
}
