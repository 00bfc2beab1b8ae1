//~ VIOLATED use-after-free replayed
int *leak(void) { int x = 1, *p = &x; return p; }
int peek(int *p) { int y = 2, *q = &y; return *p + *q; }
int main(void) { return peek(leak()); }
