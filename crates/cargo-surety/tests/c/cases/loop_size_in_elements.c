//~ VIOLATED frame-write
// The size of a slice is in bytes.
#include <stdlib.h>
int main(void) {
  int n;
  __CPROVER_assume(0 <= n && n < 1000);
  int *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(a, i))
    __CPROVER_loop_invariant(0 <= i && i <= n)
    a[i] = 0;
}
