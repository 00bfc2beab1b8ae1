//~ VIOLATED use-after-free
#include <stdlib.h>
int *make(void) __CPROVER_ensures(__CPROVER_is_fresh(__CPROVER_return_value, 4) && *__CPROVER_return_value == 0)
{ return calloc(1, 4); }
void drop(int *p) __CPROVER_requires(__CPROVER_is_fresh(p, 4)) __CPROVER_frees(p) __CPROVER_ensures(__CPROVER_was_freed(p))
{ free(p); }
int main(void) { int *p = make(); assert(*p == 0); drop(p); return *p; }
