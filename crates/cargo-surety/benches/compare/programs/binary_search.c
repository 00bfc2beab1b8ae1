//~ safe 17
#include "inputs.h"
enum { N = 16 };

static int find(const int *a, int length, int key) {
  int low = 0, high = length;
  for (int step = 0; step < 5 && low < high; step++) {
    int middle = low + (high - low) / 2;
    if (a[middle] == key) return middle;
    if (a[middle] < key) low = middle + 1;
    else high = middle;
  }
  return -1;
}

int main(void) {
  int a[N];
  for (int i = 0; i < N; i++) a[i] = any_int();
  for (int i = 1; i < N; i++) assume(a[i - 1] < a[i]);
  int at = between(0, N - 1);
  assert(find(a, N, a[at]) == at);
}
