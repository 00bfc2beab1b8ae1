//~ VIOLATED bounds
char a[4], b[4], c[4];
int main(void) { int pick; char *near = a; return *(pick ? (char *)&b + (1L << 40) : near); }
