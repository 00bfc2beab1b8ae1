//~ VIOLATED assertion replayed
int log(int x) { return x > 9; }
int main(void) { int x; __CPROVER_assert(log(x) == 0, "small"); }
