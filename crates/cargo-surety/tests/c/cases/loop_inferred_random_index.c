//~ VIOLATED assertion
int main(void) {
  int a[3] = {0};
  while (nondet_int()) __CPROVER_loop_invariant(1) {
    unsigned k = nondet_int();
    __CPROVER_assume(k < 3);
    a[k] = 1;
  }
  assert(a[0] + 0l + a[1] + a[2] < 3);
}
