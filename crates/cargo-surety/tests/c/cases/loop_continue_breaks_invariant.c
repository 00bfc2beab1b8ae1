//~ VIOLATED invariant-step
int main(void) {
  int sum = 0;
  for (int i = 0; i < 100; i++) __CPROVER_loop_invariant(0 <= i && i <= 100 && sum == i) {
    if (i == 50) continue;
    sum++;
  }
}
