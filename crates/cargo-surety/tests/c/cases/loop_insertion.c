//~ PROVEN
#include <stdlib.h>
int main(void) {
  int n;
  __CPROVER_assume(0 < n && n < 1000000);
  int *a = malloc(n * sizeof *a);
  for (int i = 1; i < n; i++)
    __CPROVER_assigns(i, __CPROVER_object_whole(a))
    __CPROVER_loop_invariant(1 <= i && i <= n)
    __CPROVER_loop_invariant(__CPROVER_forall { int j; 0 < j && j < i ==> a[j - 1] <= a[j] })
    if (a[i] < a[i - 1]) a[i] = a[i - 1];
  assert(__CPROVER_forall { int j; 0 < j && j < n ==> a[j - 1] <= a[j] });
}
