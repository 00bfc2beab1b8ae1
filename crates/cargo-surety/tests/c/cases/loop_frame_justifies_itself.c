//~ NOT-PROVEN
// The frame is empty on arrival, and holds x once x has been written.
int main(void) {
  int x = 0, c;
  while (nondet_int())
    __CPROVER_assigns(x == 1 : x)
    x = 1;
  assert(x == 0);
}
