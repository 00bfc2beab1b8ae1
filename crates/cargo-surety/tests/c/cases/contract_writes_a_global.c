//~ VIOLATED frame-write
int g;
void f(int x) __CPROVER_ensures(1) { x = 1; g = g; }
