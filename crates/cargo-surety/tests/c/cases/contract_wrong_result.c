//~ VIOLATED postcondition replayed
int absolute(int x) __CPROVER_requires(x > -100) __CPROVER_ensures(__CPROVER_return_value > 0) { return x < 0 ? -x : x; }
