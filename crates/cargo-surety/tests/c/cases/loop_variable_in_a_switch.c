//~ PROVEN
// Clang gives u no lifetime markers, since a case label passes it.
int main(void) {
  for (int i = 0; i < 10; i++) __CPROVER_assigns(i) __CPROVER_loop_invariant(0 <= i)
    switch (i) { case 1:; int u = 3; assert(u == 3); break; default:; }
}
