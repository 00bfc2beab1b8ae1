//~ VIOLATED frame-write
int main(void) {
  int found = 0;
  for (int i = 0; i < 100; i++) __CPROVER_assigns(i) __CPROVER_loop_invariant(0 <= i)
    if (i == 50) { found = 1; break; }
}
