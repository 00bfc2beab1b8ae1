//~ PROVEN
#include <assert.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  size_t n, k;
  __CPROVER_assume(k < n && n < 100000);
  int *a = malloc(4 * n + 4);
  a[n] = 5;
  memset(a, 0, 4 * n);
  assert(a[k] == 0 && a[n] == 5);
}
