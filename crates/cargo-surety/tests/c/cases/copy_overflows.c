//~ VIOLATED bounds replayed
#include <string.h>
int main(void) { char from[6], to[5]; from[5] = 0; strcpy(to, from); }
