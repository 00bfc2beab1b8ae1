//~ VIOLATED use-after-free replayed
#include <stdlib.h>
int main(void) { int *p = malloc(4); *p = 1; int *q = realloc(p, 8); return *p + *q; }
