//~ VIOLATED use-after-free replayed
#include <stdlib.h>
int main(void) { int *p = malloc(4); free(p); int *q = malloc(4); *q = 1; return *p; }
