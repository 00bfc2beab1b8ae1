//~ VIOLATED assertion
//@ flags: --no-check null
// The target is empty, and drops no path.
int main(void) {
  int **p = 0;
  for (int i = 0; i < 2; i++) __CPROVER_assigns(i, **p) __CPROVER_loop_invariant(i >= 0) {}
  assert(0);
}
