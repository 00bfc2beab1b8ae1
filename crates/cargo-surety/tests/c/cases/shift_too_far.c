//~ VIOLATED shift replayed
int main(void) { unsigned a, b; __CPROVER_assume(b <= 32); return a >> b > 1; }
