//~ PROVEN
int main(void) {
  int n, total = 0;
  __CPROVER_assume(0 <= n && n < 10000);
  for (int i = 0; i < n; i++) __CPROVER_loop_invariant(0 <= i && i <= n && total == 7 * i)
    for (int j = 0; j < 7; j++) __CPROVER_loop_invariant(0 <= j && j <= 7 && total == __CPROVER_loop_entry(total) + j)
      total++;
  assert(total == 7 * n);
}
