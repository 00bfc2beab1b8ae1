//~ unsafe 9
#include "inputs.h"
#include <stdlib.h>

int main(void) {
  int capacity = 2, length = 0;
  char *bytes = malloc(capacity);
  for (int i = 0; i < 8; i++) {
    unsigned char byte = any_byte();
    if (length == capacity) {
      char *larger = malloc(capacity *= 2);
      for (int at = 0; at < length; at++) larger[at] = bytes[at];
      free(bytes);
      if (byte == 0xFF) break;
      bytes = larger;
    }
    bytes[length++] = byte;
  }
  free(bytes);
}
