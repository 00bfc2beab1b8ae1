//~ PROVEN
#define FLAG(name) int name; void set_##name(void) { if (nondet_int()) name = 1; }
#define EACH(F) F(a) F(b) F(c) F(d) F(e) F(f) F(g) F(h) F(i) F(j) F(k) F(l) F(m) F(n) F(o) F(p) F(q) F(r) F(s) F(t)
#define SET(name) set_##name();
#define ADD(name) +name
EACH(FLAG)
int main(void) { EACH(SET) assert(0 EACH(ADD) <= 20); }
