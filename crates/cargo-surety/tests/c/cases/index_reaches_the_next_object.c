//~ VIOLATED bounds
// No index is small and invalid, but this one would land on b.
#include <stdlib.h>
int main(void) { char *a = calloc(1, 1), *b = calloc(1, 1); size_t i; __CPROVER_assume(i == 0 || i == 1ul << 40); return a[i]; }
