//~ VIOLATED postcondition
int g;
int *make(void) __CPROVER_ensures(__CPROVER_is_fresh(__CPROVER_return_value, 4)) { return &g; }
