//~ PROVEN
#include <stdlib.h>
int main(void) {
  int n, key, k;
  __CPROVER_assume(0 <= k && k < n && n < 1000000);
  int *a = malloc(n * sizeof *a), low = 0, high = n;
  __CPROVER_assume(__CPROVER_forall { int i; __CPROVER_forall { int j; 0 <= i && i <= j && j < n ==> a[i] <= a[j] } });
  while (low < high)
    __CPROVER_loop_invariant(0 <= low && low <= high && high <= n)
    __CPROVER_loop_invariant(__CPROVER_forall { int j; 0 <= j && j < n && (j < low || j >= high) ==> a[j] != key })
    __CPROVER_decreases(high - low)
  {
    int middle = low + (high - low) / 2;
    if (a[middle] == key) return 0;
    if (a[middle] < key) low = middle + 1; else high = middle;
  }
  assert(a[k] != key);
}
