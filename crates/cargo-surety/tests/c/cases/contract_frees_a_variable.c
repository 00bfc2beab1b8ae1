//~ VIOLATED precondition
#include <stdlib.h>
void drop(int *p) __CPROVER_requires(__CPROVER_is_fresh(p, 4)) __CPROVER_frees(p) { free(p); }
int main(void) { int x = 0; drop(&x); }
