//~ VIOLATED use-after-free precondition overflow replayed
#include <cstdlib>
#include <vector>
long nondet_long();
int main() {
  std::vector<int> values{1};
  int &first = values[0];
  values.push_back(2);
  long choice = nondet_long();
  return choice == 1 ? first : choice == 2 ? values[2] : std::abs(choice) > 0;
}
