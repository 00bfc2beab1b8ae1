//~ VIOLATED assertion replayed
extern void abort(void);
void reach_error() {}
extern unsigned __VERIFIER_nondet_uint(void);
void __VERIFIER_assert(int cond) { if (!cond) { ERROR: { reach_error(); abort(); } } }
int main() { unsigned n = __VERIFIER_nondet_uint(), s = 0; if (n > 20) abort(); while (n--) s += 2; __VERIFIER_assert(s != 34); }
