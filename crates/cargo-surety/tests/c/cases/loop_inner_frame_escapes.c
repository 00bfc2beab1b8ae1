//~ VIOLATED frame-write
int main(void) {
  int x = 0;
  for (int i = 0; i < 9; i++) __CPROVER_assigns(i) __CPROVER_loop_invariant(0 <= i)
    for (int j = 0; j < 9; j++) __CPROVER_assigns(j, x) __CPROVER_loop_invariant(0 <= j) x = 1;
  assert(x == 0);
}
