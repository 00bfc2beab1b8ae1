//~ VIOLATED assertion
struct S { long a, b, c; };
struct S any(void) __CPROVER_ensures(1);
long first(struct S s) { return s.a; }
int main(void) { long r[2]; for (int i = 0; i < 2; i++) r[i] = first(any()); __CPROVER_assert(r[0] == r[1], "same"); }
