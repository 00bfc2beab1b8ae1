//~ VIOLATED assertion
void f(int *p, int x) __CPROVER_requires(__CPROVER_is_fresh(p, 4) ==> x > 0) { __CPROVER_assert(x > 0, "positive"); }
