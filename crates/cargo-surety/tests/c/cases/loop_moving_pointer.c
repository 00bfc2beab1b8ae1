//~ PROVEN
#include <stdlib.h>
int main(void) {
  size_t n;
  __CPROVER_assume(n < 100000000);
  char *a = malloc(n + 1), *p = a;
  a[n] = 3;
  while (p < a + n)
    __CPROVER_assigns(p, __CPROVER_object_upto(a, p - a))
    __CPROVER_loop_invariant(__CPROVER_same_object(p, a) && 0 <= __CPROVER_POINTER_OFFSET(p) && __CPROVER_POINTER_OFFSET(p) <= n)
    __CPROVER_decreases(a + n - p)
    *p++ = 0;
  assert(*p == 3);
}
