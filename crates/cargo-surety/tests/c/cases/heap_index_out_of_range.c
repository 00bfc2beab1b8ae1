//~ VIOLATED bounds replayed
#include <stdlib.h>
int main(void) { size_t n; __CPROVER_assume(0 < n && n < 1000); int *a = malloc(n * sizeof *a); a[n] = 1; }
