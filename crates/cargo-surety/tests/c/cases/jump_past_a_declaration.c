//~ VIOLATED assertion replayed
#include <assert.h>
int main(void) {
  for (int turn = 0; turn < 2; turn++) {
    if (turn) goto inside;
    int x;
    x = 5;
  inside:
    assert(x == 5);
  }
}
