//~ PROVEN
#include <stdlib.h>
int main(void) {
  unsigned x = nondet_int(), y = x;
  if (x > 9) abort();
  for (;;) { x++, y++; assert(x == y); }
}
