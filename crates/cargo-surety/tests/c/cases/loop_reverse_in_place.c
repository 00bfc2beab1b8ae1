//~ PROVEN
#include <stdlib.h>
int main(void) {
  size_t n, k;
  __CPROVER_assume(k < n && n < 100000);
  char *a = malloc(n), old = a[k];
  for (size_t low = 0, high = n - 1; low < high; low++, high--)
    __CPROVER_assigns(low, high, __CPROVER_object_upto(a, low), __CPROVER_object_from(a + high + 1))
    __CPROVER_loop_invariant(low <= n / 2 && high == n - 1 - low)
    __CPROVER_loop_invariant(__CPROVER_forall { size_t j; j < low ==> a[j] == __CPROVER_loop_entry(a[n - 1 - j]) })
    __CPROVER_loop_invariant(__CPROVER_forall { size_t j; j < low ==> a[n - 1 - j] == __CPROVER_loop_entry(a[j]) })
  { char t = a[low]; a[low] = a[high]; a[high] = t; }
  assert(a[n - 1 - k] == old);
}
