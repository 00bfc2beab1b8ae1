//~ safe 33
#include "inputs.h"

int main(void) {
  int low = between(0, 65520), high = between(0, 65520);
  for (int i = 0; i < 32; i++) low = (low + any_byte()) % 65521, high = (high + low) % 65521;
  assert(low >= 0 && high >= 0 && ((unsigned)high << 16 | low) >> 16 == high);
}
