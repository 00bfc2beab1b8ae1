//~ safe 4
#include "inputs.h"

static int encode(unsigned point, unsigned char *out) {
  static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
  int tail = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  for (int i = tail; i > 0; i--, point >>= 6) out[i] = 0x80 | (point & 0x3F);
  out[0] = leads[tail] | point;
  return tail + 1;
}

static unsigned decode(const unsigned char *in, int *length) {
  *length = in[0] < 0x80 ? 1 : in[0] < 0xE0 ? 2 : in[0] < 0xF0 ? 3 : 4;
  unsigned point = *length == 1 ? in[0] : in[0] & 0x7F >> *length;
  for (int i = 1; i < *length; i++) point = point << 6 | (in[i] & 0x3F);
  return point;
}

int main(void) {
  unsigned char bytes[4];
  unsigned point = between(0, 0x10FFFF);
  int written = encode(point, bytes), read;
  assert(decode(bytes, &read) == point && read == written);
}
