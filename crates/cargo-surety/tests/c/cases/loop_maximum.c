//~ PROVEN
#include <stdlib.h>
int main(void) {
  size_t n, k;
  __CPROVER_assume(k < n && n < 100000000);
  int *a = malloc(n * sizeof *a), most = a[0];
  for (size_t i = 1; i < n; i++)
    __CPROVER_assigns(i, most)
    __CPROVER_loop_invariant(1 <= i && i <= n)
    __CPROVER_loop_invariant(__CPROVER_forall { size_t j; j < i ==> a[j] <= most })
    __CPROVER_loop_invariant(__CPROVER_exists { size_t j; j < i && a[j] == most })
    if (a[i] > most) most = a[i];
  assert(a[k] <= most);
}
