//~ PROVEN
void clear(int *p) __CPROVER_requires(__CPROVER_is_fresh(p, sizeof *p)) __CPROVER_assigns(*p) __CPROVER_ensures(*p == 0) { *p = 0; }
int main(void) {
  int a[1000];
  a[999] = 1;
  for (int i = 0; i < 999; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(a, i * sizeof *a))
    __CPROVER_loop_invariant(0 <= i && i <= 999 && __CPROVER_forall { int j; 0 <= j && j < i ==> a[j] == 0 })
    clear(&a[i]);
  assert(a[998] == 0 && a[999] == 1);
}
