//~ safe 11
#include "inputs.h"

int main(void) {
  unsigned long value = any_unsigned(), decoded = 0;
  value = value << 32 | any_unsigned();
  unsigned char bytes[10];
  int length = 0, read = 0;
  unsigned long rest = value;
  for (; rest >= 0x80; rest >>= 7) bytes[length++] = rest | 0x80;
  bytes[length++] = rest;
  do decoded |= (bytes[read] & 0x7FUL) << 7 * read;
  while (bytes[read++] & 0x80);
  assert(decoded == value && read == length);
}
