//~ safe 9
#include "inputs.h"
enum { SLOTS = 8 };

static unsigned keys[SLOTS];

static unsigned slot_of(unsigned key) {
  unsigned slot = (key ^ key >> 16) % SLOTS;
  while (keys[slot] && keys[slot] != key) slot = (slot + 1) % SLOTS;
  return slot;
}

int main(void) {
  unsigned first = any_unsigned() | 1;
  keys[slot_of(first)] = first;
  for (int i = 0; i < 4; i++) {
    unsigned key = any_unsigned() | 1;
    keys[slot_of(key)] = key;
  }
  assert(keys[slot_of(first)] == first);
}
