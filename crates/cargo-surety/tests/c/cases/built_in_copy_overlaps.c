//~ VIOLATED overlap
int main(void) { char a[8] = {0}; __builtin_memcpy(a, a + 1, 4); }
