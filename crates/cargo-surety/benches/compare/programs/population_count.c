//~ safe 33
#include "inputs.h"

int main(void) {
  unsigned word = any_unsigned(), count = 0;
  for (int bit = 0; bit < 32; bit++) count += word >> bit & 1;
  word -= word >> 1 & 0x55555555;
  word = (word & 0x33333333) + (word >> 2 & 0x33333333);
  assert(((word + (word >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24 == count);
}
