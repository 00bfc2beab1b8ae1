//~ safe 17
#include "inputs.h"

static unsigned shifted(unsigned crc, int bits) {
  for (int bit = 0; bit < bits; bit++) crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
  return crc;
}

int main(void) {
  unsigned table[16], slow = -1, fast = -1;
  for (int i = 0; i < 16; i++) table[i] = shifted(i, 4);
  for (int i = 0; i < 2; i++) {
    unsigned char byte = any_byte();
    slow = shifted(slow ^ byte, 8);
    fast ^= byte;
    for (int half = 0; half < 2; half++) fast = fast >> 4 ^ table[fast & 15];
  }
  assert(slow == fast);
}
