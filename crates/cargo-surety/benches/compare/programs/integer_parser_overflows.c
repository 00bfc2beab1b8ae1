//~ unsafe 12
#include "inputs.h"

int main(void) {
  char text[12] = {0};
  for (int i = 0; i < 11; i++) text[i] = any_byte();
  int value = 0;
  for (const char *at = text; *at >= '0' && *at <= '9'; at++) {
    if (value > 2147483647 / 10) return 1;
    value = value * 10 + (*at - '0');
  }
  assert(value >= 0);
}
