//~ PROVEN
int main(void) {
  int i = 0, j = 0;
  do { i++; } while (i < 1000) __CPROVER_loop_invariant(0 <= i && i < 1000) __CPROVER_decreases(1000 - i);
  do __CPROVER_loop_invariant(0 <= j && j < i) j++; while (j < i);
  assert(j == 1000);
}
