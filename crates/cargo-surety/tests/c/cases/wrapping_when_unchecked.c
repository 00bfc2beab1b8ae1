//~ PROVEN
//@ flags: --no-check overflow
#include <assert.h>
#include <limits.h>
int main(void) { int a; assert(a + 1 > a || a + 1 == INT_MIN); }
