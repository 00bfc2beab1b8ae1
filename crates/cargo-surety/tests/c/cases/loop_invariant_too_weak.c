//~ VIOLATED assertion
// A false claim under quantifiers needs a model that obeys them.
#include <stdlib.h>
int main(void) {
  int n;
  __CPROVER_assume(20 < n && n < 100000);
  int *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    __CPROVER_loop_invariant(0 <= i && i <= n)
    __CPROVER_loop_invariant(__CPROVER_forall { int j; 0 <= j && j < i ==> a[j] >= j })
    a[i] = i;
  assert(a[n - 1] == n - 1);
}
