//~ UNSUPPORTED
_Bool ok(int x) { __CPROVER_assume(x < 5); return 1; }
int main(void) { int i = 0, n; while (i < n) __CPROVER_loop_invariant(ok(i)) i++; __CPROVER_assert(i < 5, "small"); }
