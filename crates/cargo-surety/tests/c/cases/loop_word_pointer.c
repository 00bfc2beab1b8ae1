//~ PROVEN
#include <stdlib.h>
int main(void) {
  size_t n, k;
  __CPROVER_assume(k < n && n < 1000000);
  int *a = malloc(n * sizeof *a), *p = a;
  for (size_t i = 0; i < n; i++)
    __CPROVER_loop_invariant(i <= n && p == a + i && __CPROVER_forall { size_t j; j < i ==> a[j] == 1 })
    *p++ = 1;
  assert(a[k] == 1);
}
