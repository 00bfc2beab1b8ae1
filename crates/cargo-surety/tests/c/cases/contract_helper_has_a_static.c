//~ VIOLATED frame-write
unsigned next(void) { static unsigned count; return count++; }
void skip(void) __CPROVER_assigns() { next(); }
