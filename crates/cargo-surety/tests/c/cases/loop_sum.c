//~ PROVEN
int main(void) {
  int n, sum = 0;
  __CPROVER_assume(0 <= n && n < 1000000);
  for (int i = 0; i < n; i++)
    __CPROVER_loop_invariant(0 <= i && i <= n && sum == 2 * i)
    __CPROVER_decreases(n - i)
    sum += 2;
  assert(sum == 2 * n);
}
