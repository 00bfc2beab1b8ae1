//~ VIOLATED decreases
int main(void) {
  unsigned x, y;
  while (x > 0 || y > 0) __CPROVER_decreases(y, x)
    if (y > 0) y--; else x--, y = nondet_int();
}
