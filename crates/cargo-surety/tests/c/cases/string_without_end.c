//~ VIOLATED bounds replayed
#include <stdio.h>
int main(void) { char text[3]; printf("%s", text); }
