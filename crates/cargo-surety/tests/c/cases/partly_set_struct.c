//~ VIOLATED assertion replayed
#include <assert.h>
struct triple { long a, b, c; };
long last(struct triple t) { return t.c; }
int main(void) { struct triple t; int c; t.a = t.b = 0; if (c) t.c = 0; assert(last(t) == 0); }
