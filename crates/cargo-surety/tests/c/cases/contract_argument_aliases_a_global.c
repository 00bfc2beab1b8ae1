//~ VIOLATED precondition
int g;
int set(int *p) __CPROVER_requires(__CPROVER_is_fresh(p, 4)) __CPROVER_assigns(*p, g) __CPROVER_ensures(__CPROVER_return_value == 1)
{ *p = 1; g = 2; return *p; }
int main(void) { assert(set(&g) == 1); }
