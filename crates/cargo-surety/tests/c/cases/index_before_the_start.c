//~ VIOLATED bounds replayed
#include <stdlib.h>
int main(void) { free(malloc(1)); int *a = malloc(8); return a[-1]; }
