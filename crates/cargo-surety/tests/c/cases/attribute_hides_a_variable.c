//~ VIOLATED assertion
int main(void) {
  __attribute__((nodebug)) int x = 0;
  int n;
  for (int i = 0; i < n; i++) __CPROVER_loop_invariant(i >= 0) x = 1;
  __CPROVER_assert(x == 0, "kept");
}
