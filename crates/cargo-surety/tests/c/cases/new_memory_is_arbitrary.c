//~ VIOLATED assertion replayed
#include <assert.h>
#include <stdlib.h>
int main(void) { size_t n; __CPROVER_assume(n > 9 && n < 999); short *p = malloc(2 * n); assert(p[n - 1] != 12345); }
