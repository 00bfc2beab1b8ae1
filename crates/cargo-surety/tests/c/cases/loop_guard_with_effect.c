//~ PROVEN
int main(void) {
  int n, start;
  __CPROVER_assume(0 <= n && n == start);
  int count = 0;
  while (n-- > 0) __CPROVER_loop_invariant(0 <= n && n <= start && count == start - n) __CPROVER_decreases(n) count++;
  assert(count == start && n == -1);
}
