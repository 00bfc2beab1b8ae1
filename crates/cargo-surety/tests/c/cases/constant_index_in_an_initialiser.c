//~ VIOLATED bounds
char a[4], b[4], c[4];
struct { int tag; char *far; } table[] = {{1, b + 2}, {2, (char *)&b + (1L << 40)}};
int main(void) { return *table[1].far; }
