//~ VIOLATED frame-write
int main(void) { int x; for (int i = 0; i < 10; i++) __CPROVER_assigns(x) x = i; }
