//~ VACUOUS
int main(void) {
  int a[100];
  __CPROVER_assume(__CPROVER_forall { int i; 0 <= i && i < 100 ==> a[i] > 0 });
  __CPROVER_assume(__CPROVER_forall { int i; 50 <= i && i < 60 ==> a[i] < 0 });
}
