//~ safe 13
#include "inputs.h"
enum { CAPACITY = 4 };

int main(void) {
  int items[CAPACITY] = {0}, head = 0, count = 0, sent = 0, received = 0;
  for (int step = 0; step < 12; step++) {
    if (any_int()) {
      if (count < CAPACITY) items[(head + count++) % CAPACITY] = sent++;
    } else if (count > 0) {
      assert(items[head] == received);
      head = (head + 1) % CAPACITY, count--, received++;
    }
  }
}
