//~ PROVEN
int main(void) {
  unsigned a, b, q = 0;
  __CPROVER_assume(b > 0);
  unsigned r = a;
  while (r >= b) __CPROVER_loop_invariant(a == q * b + r) __CPROVER_decreases(r) r -= b, q++;
  assert(a == q * b + r && r < b);
}
