//~ PROVEN
#include <assert.h>
#include <stdlib.h>
int main(void) {
  size_t n, k;
  __CPROVER_assume(k < n && n < 1000000);
  int *p = calloc(n, sizeof *p);
  p[k] = 7;
  p = realloc(p, 2 * n * sizeof *p);
  assert(p[k] == 7 && (k == 0 || p[0] == 0));
  free(p);
}
