//~ PROVEN
#include <cassert>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
int nondet_int();
int main() {
  int key = nondet_int();
  std::map<int, std::unique_ptr<int>> cells;
  cells[key] = std::make_unique<int>(1), cells[3] = std::make_unique<int>(2);
  std::unordered_map<std::string, std::list<int>> lists;
  lists["a"].push_back(*cells.at(key));
  std::optional<int> last = lists["a"].back();
  assert(*last == 1 + (key == 3));
}
