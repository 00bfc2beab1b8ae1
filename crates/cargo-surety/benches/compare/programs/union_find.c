//~ safe 7
#include "inputs.h"
enum { N = 6 };

static int parent[N];

static int root(int item) {
  while (parent[item] != item) item = parent[item];
  return item;
}

static void join(int a, int b) {
  int old_root = root(a);
  parent[old_root] = root(b);
}

int main(void) {
  for (int i = 0; i < N; i++) parent[i] = i;
  int a = between(0, N - 1), b = between(0, N - 1);
  join(a, b);
  for (int i = 0; i < 3; i++) {
    int other = between(0, N - 1);
    join(other, between(0, N - 1));
  }
  assert(root(a) == root(b));
}
