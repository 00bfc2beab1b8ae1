//~ VIOLATED null replayed
//@ flags: --malloc-may-fail
#include <stdlib.h>
int main(void) { *(char *)malloc(1) = 0; }
