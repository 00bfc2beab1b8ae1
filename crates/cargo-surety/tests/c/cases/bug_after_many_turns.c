//~ VIOLATED assertion replayed
int main(void) { unsigned n, i = 0; while (i < n) i++; assert(i != 1000); }
