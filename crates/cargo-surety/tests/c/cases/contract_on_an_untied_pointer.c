//~ UNSUPPORTED
// The caller's objects are not there for p to point to.
void clear(int *p) __CPROVER_requires(__CPROVER_w_ok(p, sizeof *p)) __CPROVER_assigns(*p) { *p = 0; }
