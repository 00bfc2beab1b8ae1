//~ VIOLATED assertion
int main(void) {
  int a[1000];
  for (int i = 0; i < 1000; i++)
    __CPROVER_loop_invariant(0 <= i && i <= 1000 && __CPROVER_forall { int j; 0 <= j && j < i ==> a[j] == j })
    a[i] = i;
  assert(a[500] == 0);
}
