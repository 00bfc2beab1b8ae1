//~ PROVEN
// The target's object comes from the invariant.
#include <stdlib.h>
int main(void) {
  size_t n;
  __CPROVER_assume(0 < n && n < 100000000);
  char *a = malloc(n), *p = a + n;
  a[0] = 3;
  while (p > a + 1)
    __CPROVER_assigns(p, __CPROVER_object_from(p))
    __CPROVER_loop_invariant(__CPROVER_same_object(p, a) && a < p && p <= a + n)
    *--p = 0;
  assert(a[0] == 3);
}
