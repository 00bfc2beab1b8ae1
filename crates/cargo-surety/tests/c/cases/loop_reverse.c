//~ PROVEN
#include <stdlib.h>
int main(void) {
  size_t n, k;
  __CPROVER_assume(k < n && n < 1000000);
  int *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
  for (size_t i = 0; i < n; i++)
    __CPROVER_loop_invariant(i <= n && __CPROVER_forall { size_t j; j < i ==> b[n - 1 - j] == a[j] })
    b[n - 1 - i] = a[i];
  assert(b[k] == a[n - 1 - k]);
}
