//~ VIOLATED double-free replayed
#include <stdlib.h>
int main(void) { int c; char *p = malloc(1); if (c == 7) free(p); free(p); }
