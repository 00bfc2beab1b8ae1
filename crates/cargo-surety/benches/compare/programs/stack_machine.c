//~ safe 11
#include "inputs.h"
enum { DEPTH = 4 };

static unsigned add(unsigned a, unsigned b) { return a + b; }
static unsigned subtract(unsigned a, unsigned b) { return a - b; }
static unsigned (*const OPERATIONS[])(unsigned, unsigned) = {add, subtract};

int main(void) {
  unsigned stack[DEPTH] = {0};
  int top = 0;
  for (int step = 0; step < 10; step++) {
    unsigned char code = any_byte();
    if (code < 2 && top >= 2) top--, stack[top - 1] = OPERATIONS[code](stack[top - 1], stack[top]);
    else if (code == 2 && top > 0 && top < DEPTH) stack[top] = stack[top - 1], top++;
    else if (code > 2 && top < DEPTH) stack[top++] = code;
  }
  assert(0 <= top && top <= DEPTH);
}
