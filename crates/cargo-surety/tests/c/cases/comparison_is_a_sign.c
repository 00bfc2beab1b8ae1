//~ PROVEN
//@ assumes: only the sign matters
#include <string.h>
int main(void) { char a[] = "a", b[] = "c"; __CPROVER_assert(strcmp(a, b) < 0, "less"); }
