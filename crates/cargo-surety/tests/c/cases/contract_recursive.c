//~ PROVEN
static unsigned twice(const unsigned n) __CPROVER_ensures(__CPROVER_return_value == 2 * n);
static unsigned twice(const unsigned n) { return n ? 2 + twice(n - 1) : 0; }
