//~ VIOLATED postcondition replayed
int g = 0;
int f(void) __CPROVER_ensures(__CPROVER_return_value == 0) { static int calls; calls = 1; return g; }
