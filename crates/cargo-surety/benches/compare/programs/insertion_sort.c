//~ safe 7
#include "inputs.h"
enum { N = 6 };

int main(void) {
  int a[N];
  for (int i = 0; i < N; i++) a[i] = any_int();
  for (int i = 1; i < N; i++) {
    int key = a[i], j = i;
    for (; j > 0 && a[j - 1] > key; j--) a[j] = a[j - 1];
    a[j] = key;
  }
  for (int i = 1; i < N; i++) assert(a[i - 1] <= a[i]);
}
