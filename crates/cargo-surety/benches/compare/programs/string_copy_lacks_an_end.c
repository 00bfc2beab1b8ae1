//~ unsafe 13
#include "inputs.h"
#include <string.h>

int main(void) {
  char line[12] = {0}, name[8];
  for (int i = 0; i < 11; i++) line[i] = any_byte();
  strncpy(name, line, sizeof name);
  return strlen(name) == 3;
}
