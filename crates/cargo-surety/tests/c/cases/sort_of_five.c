//~ PROVEN
int main(void) {
  signed char a[5];
  for (int i = 1; i < 5; i++)
    for (int j = i; j > 0 && a[j - 1] > a[j]; j--) { signed char t = a[j]; a[j] = a[j - 1]; a[j - 1] = t; }
  assert(__CPROVER_forall { int i; 0 <= i && i < 4 ==> a[i] <= a[i + 1] });
}
