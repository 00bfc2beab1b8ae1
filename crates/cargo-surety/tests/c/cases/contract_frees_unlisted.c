//~ VIOLATED frame-write
#include <stdlib.h>
void drop(int *p) __CPROVER_requires(__CPROVER_is_fresh(p, 4)) { free(p); }
