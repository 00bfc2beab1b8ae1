//~ PROVEN
// What one range loses, the other gains.
int main(void) {
  char a[100];
  for (int i = 0; i < 100; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(a, i), __CPROVER_object_from(a + i))
    __CPROVER_loop_invariant(0 <= i && i <= 100)
    a[99 - i] = 0;
}
