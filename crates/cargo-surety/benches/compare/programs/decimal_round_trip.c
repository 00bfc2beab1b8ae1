//~ safe 7
#include "inputs.h"

int main(void) {
  unsigned value = between(0, 999999), parsed = 0;
  char text[6];
  int start = sizeof text;
  unsigned rest = value;
  do text[--start] = '0' + rest % 10;
  while (rest /= 10);
  for (int i = start; i < 6; i++) parsed = parsed * 10 + (text[i] - '0');
  assert(parsed == value);
}
