//~ PROVEN
int a[10000];
int main(void) { a[3] = 1, a[9000] = 2; __CPROVER_assert(a[3] + a[9000] == 3, "set"); }
