//~ unsafe 12
#include "inputs.h"
#include <vector>

int main() {
  std::vector<int> values;
  for (int i = 0, length = between(1, 4); i < length; i++) values.push_back(any_int());
  unsigned rises = 0;
  for (unsigned i = 0; i < values.size(); i++) rises += values[i] < values[i + 1];
  return rises == 0;
}
