//~ VIOLATED overflow replayed
int main(void) { int x; return __builtin_abs(x) == 1; }
