//~ safe 6
#include "inputs.h"
#include <algorithm>

int main() {
  int values[4];
  for (int &value : values) value = any_int();
  int largest = *std::max_element(values, values + 4);
  std::sort(values, values + 4);
  assert(values[0] <= values[1] && values[1] <= values[2] && values[3] == largest);
}
