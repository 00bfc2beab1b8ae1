//~ VACUOUS
int f(int x) __CPROVER_requires(x > 0 && x < 0) __CPROVER_ensures(0) { return x; }
