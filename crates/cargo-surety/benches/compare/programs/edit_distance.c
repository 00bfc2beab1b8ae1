//~ safe 6
#include "inputs.h"
enum { N = 4 };

static int least(int a, int b) { return a < b ? a : b; }

static int distance(const char *a, const char *b) {
  int table[N + 1][N + 1];
  for (int i = 0; i <= N; i++) table[i][0] = table[0][i] = i;
  for (int i = 1; i <= N; i++)
    for (int j = 1; j <= N; j++)
      table[i][j] = least(least(table[i - 1][j], table[i][j - 1]) + 1, table[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
  return table[N][N];
}

int main(void) {
  char a[N], b[N];
  for (int i = 0; i < N; i++) a[i] = any_byte(), b[i] = any_byte();
  assert(distance(a, b) == distance(b, a));
}
