//~ VIOLATED assertion
// The write is allowed, and is seen after the loop.
int main(void) {
  char a[100] = {0};
  int i = 0;
  for (; i < 99; i++) __CPROVER_assigns(i, __CPROVER_object_upto(a, i)) __CPROVER_loop_invariant(0 <= i && i <= 99) {
    a[i] = 1;
    if (nondet_int()) break;
  }
  assert(a[i] == 0);
}
