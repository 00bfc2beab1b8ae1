//~ PROVEN
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
typedef enum { RED, GREEN = 5 } colour;
struct bits { unsigned low : 3; int high : 5; };
union view { uint32_t word; uint8_t bytes[4]; };
struct point { double x, y; };
static int add(int a, int b) { return a + b; }
static int sub(int a, int b) { return a - b; }
static int (*const operations[])(int, int) = {add, sub};
static struct point flip(struct point p) { return (struct point){p.y, p.x}; }
int main(int argc, char **argv) {
  bool which;
  struct bits b = {9, -1};
  union view v;
  colour c = which ? RED : GREEN;
  __int128 wide = (__int128)v.word << 70;
  switch (c) { case RED: assert(which); break; default: assert(!which); }
  assert(operations[which](5, 2) == (which ? 3 : 7) && b.low == 1 && b.high == -1 && argc > 0);
  assert(v.bytes[1] == (v.word >> 8 & 255) && flip((struct point){1, 2}).x == 2 && wide >= 0);
  exit(0);
}
