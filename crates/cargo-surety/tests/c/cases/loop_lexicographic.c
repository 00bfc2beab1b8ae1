//~ PROVEN
int main(void) {
  unsigned x, y;
  while (x > 0 || y > 0) __CPROVER_loop_decreases(x, y)
    if (y > 0) y--; else x--, y = nondet_int();
  assert(x == 0);
}
