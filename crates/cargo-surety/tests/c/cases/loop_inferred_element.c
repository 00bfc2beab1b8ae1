//~ PROVEN
int main(void) {
  int a[3] = {1, 2, 3}, b[50] = {0};
  for (int i = 0; i < 50; i++) __CPROVER_loop_invariant(0 <= i && i <= 50) {
    int local[2] = {i, i};
    b[i] = a[1] = local[1];
  }
  assert(a[0] == 1 && a[2] == 3);
}
