//~ VIOLATED assertion replayed
struct S { long a, b, c; };
struct S make(int k) { struct S s; if (k) s.a = 1; return s; }
long first(struct S s) { return s.a; }
int main(void) { for (int i = 1; i >= 0; i--) __CPROVER_assert(first(make(i)) == 1, "set"); }
