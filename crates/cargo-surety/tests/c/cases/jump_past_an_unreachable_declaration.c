//~ VIOLATED assertion replayed
#include <assert.h>
int main(void) {
  for (int turn = 0; turn < 2; turn++) switch (turn) {
      int x;
    case 0: x = 5;
    default: assert(x == 5);
  }
}
