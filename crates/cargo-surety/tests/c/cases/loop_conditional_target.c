//~ PROVEN
int main(void) {
  int x = 0, y = 0, c;
  for (int i = 0; i < 1000; i++)
    __CPROVER_assigns(i; c > 0 : x; c <= 0 : y;)
    __CPROVER_loop_invariant(0 <= i)
    if (c > 0) x = i; else y = i;
  assert(x == 0 || y == 0);
}
