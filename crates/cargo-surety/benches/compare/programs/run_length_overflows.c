//~ unsafe 11
#include "inputs.h"
enum { N = 10 };

int main(void) {
  unsigned char in[N], out[2 * N - 2];
  for (int i = 0; i < N; i++) in[i] = any_byte();
  int written = 0, run = 1;
  for (int i = 1; i <= N; i++, run++)
    if (i == N || in[i] != in[i - 1]) out[written++] = run, out[written++] = in[i - 1], run = 0;
  assert(written % 2 == 0);
}
