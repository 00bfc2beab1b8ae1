//~ safe 5
#include "inputs.h"
#include <map>

int main() {
  std::map<int, int> counts;
  int first = any_int();
  counts[first] = 1;
  for (int i = 0; i < 2; i++) counts[any_int()] += 1;
  assert(counts[first] >= 1 && counts.size() <= 3);
}
