//~ VIOLATED bounds
char a[4], b[4], c[4];
int main(void) { return *((char *)&b + (1L << 40)); }
