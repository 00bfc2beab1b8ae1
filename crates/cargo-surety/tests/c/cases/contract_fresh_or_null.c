//~ VIOLATED null replayed
int get(int *p) __CPROVER_requires(__CPROVER_is_fresh(p, 4) || p == 0) { return *p; }
