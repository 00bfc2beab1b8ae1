//~ VACUOUS
int main(void) { unsigned n; while (n) n--; __CPROVER_assume(n == 1); assert(0); }
