//~ NOT-PROVEN
// No object at the head stands for the one that the turn before made.
#include <stdlib.h>
int main(void) {
  int one = 1, *p = &one;
  while (nondet_int()) __CPROVER_assigns(p) __CPROVER_loop_invariant(*p == 1) { p = malloc(4); *p = 1; }
  assert(!__CPROVER_DYNAMIC_OBJECT(p) || __CPROVER_OBJECT_SIZE(p) != 4);
}
