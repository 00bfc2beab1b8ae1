//~ VIOLATED invalid-free replayed
#include <stdlib.h>
int main(void) { int x = 0; int *p = &x; free(p); }
