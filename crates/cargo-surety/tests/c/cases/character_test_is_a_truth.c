//~ PROVEN
//@ assumes: only whether it is zero matters
#include <ctype.h>
int main(void) { unsigned char c; __CPROVER_assert(!isdigit(c) || c <= '9', "digit"); }
