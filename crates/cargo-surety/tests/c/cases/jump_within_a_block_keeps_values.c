//~ PROVEN
#include <assert.h>
int main(void) {
  for (int turn = 0; turn < 2; turn++) {
    int pass = 0;
  again:
    if (pass) goto inside;
    int x[2], *p;
    p = x;
    { int inner = 5; *p = inner; }
  inside:
    assert(x[0] == 5 && *p == 5);
    if (!pass++) goto again;
    switch (turn) {
        int y;
      case 0: y = 1;
      default: if (turn == 0) assert(y == 1);
    }
  }
}
