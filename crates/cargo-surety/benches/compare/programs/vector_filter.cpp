//~ safe 12
#include "inputs.h"
#include <vector>

int main() {
  std::vector<int> all, positive;
  for (int i = 0; i < 4; i++) all.push_back(any_int());
  for (int value : all)
    if (value > 0) positive.push_back(value);
  assert(positive.size() <= all.size());
  for (int value : positive) assert(value > 0);
}
