//~ safe 7
#include "inputs.h"
enum { N = 6 };

static void push(int *heap, int at, int value) {
  for (; at > 0 && heap[(at - 1) / 2] > value; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
  heap[at] = value;
}

int main(void) {
  int heap[N];
  for (int i = 0; i < N; i++) push(heap, i, any_int());
  for (int i = 1; i < N; i++) assert(heap[(i - 1) / 2] <= heap[i]);
}
