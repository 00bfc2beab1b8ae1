//~ VIOLATED precondition
void swap(int *a, int *b)
  __CPROVER_requires(__CPROVER_is_fresh(a, 4) && __CPROVER_is_fresh(b, 4)) __CPROVER_assigns(*a, *b)
{ *a ^= *b; *b ^= *a; *a ^= *b; }
int main(void) { int x = 1; swap(&x, &x); }
