//~ safe 12
#include "inputs.h"

static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

int main(void) {
  int a = between(1, 100), b = between(1, 100), divisor = gcd(a, b);
  assert(a % divisor == 0 && b % divisor == 0);
}
