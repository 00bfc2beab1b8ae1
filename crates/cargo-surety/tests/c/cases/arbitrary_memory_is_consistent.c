//~ PROVEN
#include <assert.h>
#include <stdlib.h>
int main(void) {
  size_t n, i, j;
  __CPROVER_assume(i < n && j < n && n < 1000000);
  unsigned *p = malloc(4 * n);
  if (i <= j && j <= i) assert(p[i] == p[j] && (p[i] & 255) == ((unsigned char *)p)[4 * j]);
}
