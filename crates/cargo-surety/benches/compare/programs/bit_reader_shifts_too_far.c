//~ unsafe 7
#include "inputs.h"

int main(void) {
  unsigned buffer = 0, sum = 0;
  int held = 0;
  for (int field = 0; field < 6; field++) {
    int wanted = between(1, 32);
    for (; held < wanted && held <= 24; held += 8) buffer |= (unsigned)any_byte() << held;
    if (held < wanted) break;
    sum += buffer & ((1u << wanted) - 1);
    buffer >>= wanted, held -= wanted;
  }
  return sum == 0;
}
