//~ VIOLATED assertion replayed
#include <cassert>
#include <cstdlib>
struct Guard {
  int open = 1;
  ~Guard() { assert(open == 0); }
} guard;
int main() {
  if (rand() == 5) exit(0);
  guard.open = 0;
}
