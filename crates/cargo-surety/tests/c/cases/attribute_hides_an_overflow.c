//~ VIOLATED overflow replayed
__attribute__((no_sanitize("undefined"))) int next(int x) { return x + 1; }
int main(void) { int x; next(x); }
