//~ VIOLATED alignment replayed
#include <stdlib.h>
int main(void) { char *p = calloc(8, 1); return *(int *)(p + 1); }
