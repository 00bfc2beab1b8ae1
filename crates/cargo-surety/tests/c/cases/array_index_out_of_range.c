//~ VIOLATED bounds replayed
int main(void) { int a[4] = {0}, i; __CPROVER_assume(0 <= i && i <= 4); return a[i]; }
