//~ VIOLATED bounds replayed
int main(void) { int n; __CPROVER_assume(0 < n && n < 5); int a[n]; for (int i = 0; i <= n; i++) a[i] = 0; }
