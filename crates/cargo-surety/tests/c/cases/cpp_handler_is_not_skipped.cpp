//~ UNSUPPORTED
int nondet_int();
int main() {
  try {
    if (nondet_int()) throw 1;
  } catch (int) {
    __CPROVER_assert(false, "caught");
  }
}
