//~ VIOLATED assertion replayed
struct small { int a; char b; long c; } nondet_small(void);
struct large { long a[5]; } nondet_large(void);
float nondet_float(void);
_Bool nondet_bool(void);
int main(void) { assert(!(nondet_small().c == 3 && nondet_large().a[4] == 9 && nondet_float() == 1.5f && nondet_bool())); }
