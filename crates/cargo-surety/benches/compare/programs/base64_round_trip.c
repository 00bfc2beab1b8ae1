//~ safe 13
#include "inputs.h"

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static unsigned value_of(char c) {
  if (c >= 'a') return c - 'a' + 26;
  if (c >= 'A') return c - 'A';
  return c >= '0' ? c - '0' + 52 : c == '+' ? 62 : 63;
}

int main(void) {
  unsigned char in[12];
  char text[16];
  for (int i = 0; i < 12; i++) in[i] = any_byte();
  for (int group = 0; group < 4; group++) {
    unsigned word = in[3 * group] << 16 | in[3 * group + 1] << 8 | in[3 * group + 2];
    for (int i = 0; i < 4; i++) text[4 * group + i] = ALPHABET[word >> (18 - 6 * i) & 63];
  }
  for (int group = 0; group < 4; group++) {
    unsigned word = 0;
    for (int i = 0; i < 4; i++) word = word << 6 | value_of(text[4 * group + i]);
    for (int i = 0; i < 3; i++) assert(in[3 * group + i] == (word >> (16 - 8 * i) & 255));
  }
}
