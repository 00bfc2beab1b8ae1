//~ unsafe 7
#include "inputs.h"
enum { N = 6 };

int main(void) {
  int a[N];
  for (int i = 0; i < N; i++) a[i] = any_int();
  for (int pass = 0; pass < N - 2; pass++)
    for (int i = 1; i < N - pass; i++)
      if (a[i - 1] > a[i]) {
        int larger = a[i - 1];
        a[i - 1] = a[i], a[i] = larger;
      }
  for (int i = 1; i < N; i++) assert(a[i - 1] <= a[i]);
}
