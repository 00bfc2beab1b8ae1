//~ PROVEN
//@ assumes: no `const` local variable
int main(void) { const int x = 1; __CPROVER_assert(x == 1, "kept"); }
