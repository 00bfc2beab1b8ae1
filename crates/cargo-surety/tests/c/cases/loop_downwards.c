//~ PROVEN
#include <stdlib.h>
int main(void) {
  size_t n, k;
  __CPROVER_assume(0 < k && k < n && n < 100000000);
  char *a = malloc(n);
  a[0] = 1;
  size_t i = n;
  while (i > 1)
    __CPROVER_assigns(i, __CPROVER_object_from(a + i))
    __CPROVER_loop_invariant(1 <= i && i <= n)
    __CPROVER_loop_invariant(__CPROVER_forall { size_t j; i <= j && j < n ==> a[j] == 0 })
    __CPROVER_decreases(i)
    a[--i] = 0;
  assert(a[0] == 1 && a[k] == 0);
}
