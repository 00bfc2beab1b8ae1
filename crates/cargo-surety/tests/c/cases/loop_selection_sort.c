//~ PROVEN
#include <stdlib.h>
#define ALL(j, holds) __CPROVER_forall { int j; holds }
int main(void) {
  int n;
  __CPROVER_assume(0 < n && n < 1000);
  int *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    __CPROVER_assigns(i, __CPROVER_object_whole(a))
    __CPROVER_loop_invariant(0 <= i && i <= n && ALL(p, ALL(q, 0 <= p && p < i && p < q && q < n ==> a[p] <= a[q])))
  {
    int least = i;
    for (int j = i + 1; j < n; j++)
      __CPROVER_assigns(j, least)
      __CPROVER_loop_invariant(i <= least && least < j && j <= n && ALL(q, i <= q && q < j ==> a[least] <= a[q]))
      if (a[j] < a[least]) least = j;
    int t = a[i];
    a[i] = a[least];
    a[least] = t;
  }
  assert(ALL(p, 0 < p && p < n ==> a[p - 1] <= a[p]));
}
