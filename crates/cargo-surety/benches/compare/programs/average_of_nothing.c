//~ unsafe 11
#include "inputs.h"

int main(void) {
  int sum = 0, count = 0;
  for (int i = 0; i < 10; i++) {
    int reading = between(-1000, 1000);
    if (reading > -900) sum += reading, count++;
  }
  assert(sum / count <= 1000);
}
