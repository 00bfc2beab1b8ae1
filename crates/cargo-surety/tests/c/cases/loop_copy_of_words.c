//~ PROVEN
#include <stdlib.h>
int main(void) {
  int n, k;
  __CPROVER_assume(0 <= k && k < n && n < 10000000);
  int *a = malloc(n * sizeof *a), *b = malloc((n + 1) * sizeof *b);
  b[n] = 9;
  for (int i = 0; i < n; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(b, i * sizeof *b))
    __CPROVER_loop_invariant(0 <= i && i <= n)
    __CPROVER_loop_invariant(__CPROVER_forall { int j; 0 <= j && j < i ==> b[j] == a[j] })
    b[i] = a[i];
  assert(a[k] == b[k] && b[n] == 9);
}
