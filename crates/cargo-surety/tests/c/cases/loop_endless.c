//~ PROVEN
int main(void) {
  int state = 0;
  while (1) __CPROVER_loop_invariant(0 <= state && state < 3) { state = (state + 1) % 3; assert(state != 3); }
}
