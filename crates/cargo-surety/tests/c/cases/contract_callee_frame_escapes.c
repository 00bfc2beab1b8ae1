//~ VIOLATED frame-write
int g, h;
void inner(void) __CPROVER_assigns(g, h) { g = 1; }
void outer(void) __CPROVER_assigns(g) { inner(); }
