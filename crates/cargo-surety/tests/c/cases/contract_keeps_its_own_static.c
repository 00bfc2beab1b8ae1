//~ PROVEN
unsigned next(void) __CPROVER_assigns() { static unsigned count; return count++; }
