//~ PROVEN
int main(void) {
  unsigned a[1000], k;
  __CPROVER_assume(k < 1000);
  unsigned before = a[k];
  for (int i = 0; i < 1000; i++)
    __CPROVER_loop_invariant(0 <= i && i <= 1000)
    __CPROVER_loop_invariant(__CPROVER_forall { int j; 0 <= j && j < 1000 ==> a[j] == __CPROVER_loop_entry(a[j]) + (j < i) })
    a[i]++;
  assert(a[k] == before + 1);
}
