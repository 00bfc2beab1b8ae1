//~ PROVEN
// No instance at an index that the program reads is enough.
int main(void) {
  int a[12];
  __CPROVER_assume(__CPROVER_forall { int i; 0 <= i && i < 11 ==> a[i] <= a[i + 1] });
  assert(a[0] <= a[11]);
}
