//~ VIOLATED assertion overflow division
#include <assert.h>
int main(void) { int a, b; assert(b != 0); return a / b; }
