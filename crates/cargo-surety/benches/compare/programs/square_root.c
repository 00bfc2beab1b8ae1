//~ safe 11
#include "inputs.h"

int main(void) {
  unsigned square = between(0, (1 << 20) - 1), rest = square, root = 0;
  for (unsigned bit = 1 << 18; bit; bit >>= 2)
    if (rest >= root + bit) rest -= root + bit, root = (root >> 1) + bit;
    else root >>= 1;
  assert(root * root <= square && square < (root + 1) * (root + 1));
}
