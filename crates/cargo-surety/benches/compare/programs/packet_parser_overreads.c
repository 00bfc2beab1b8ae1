//~ unsafe 17
#include "inputs.h"
enum { N = 16 };

int main(void) {
  unsigned char packet[N];
  unsigned sum = 0;
  for (int i = 0; i < N; i++) packet[i] = any_byte();
  for (int at = 0, fields = 0; at + 2 <= N && fields < 4; fields++) {
    int tag = packet[at], length = packet[at + 1];
    if (at + length > N) break;
    if (tag == 3)
      for (int i = 0; i < length; i++) sum += packet[at + 2 + i];
    at += 2 + length;
  }
  return sum == 0;
}
