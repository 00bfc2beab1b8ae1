//~ VIOLATED division replayed
int main(void) { unsigned a, b; return a % b > 1; }
