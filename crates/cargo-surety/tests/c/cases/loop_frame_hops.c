//~ NOT-PROVEN
// Each range gives the size of the next.
int main(void) {
  int i = 0;
  char a[1] = {0}, b[1] = {0};
  while (i < 1)
    __CPROVER_assigns(i, __CPROVER_object_upto(a, i), __CPROVER_object_upto(b, a[0]))
    __CPROVER_loop_invariant(0 <= i && i <= 1 && a[0] == i)
  { a[0] = b[0] = 1; i++; }
  assert(b[0] == 0);
}
