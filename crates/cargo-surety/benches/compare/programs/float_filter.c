//~ safe 4
#include "inputs.h"

int main(void) {
  float level = 0;
  for (int i = 0; i < 3; i++) {
    float sample = any_float();
    assume(sample >= 0 && sample <= 100);
    level = 0.75f * level + 0.25f * sample;
  }
  assert(level >= 0 && level <= 100);
}
