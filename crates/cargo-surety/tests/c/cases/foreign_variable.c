//~ VIOLATED assertion replayed
#include <assert.h>
extern int limit;
int zero;
int main(void) { assert(zero == 0); assert(limit != 3); }
