//~ unsafe 5
#include "inputs.h"

class Buffer {
  int *items = new int[4];

public:
  ~Buffer() { delete[] items; }
  int &operator[](int at) { return items[at]; }
};

static int first_of(Buffer buffer) { return buffer[0]; }

int main() {
  Buffer buffer;
  for (int i = 0; i < 4; i++) buffer[i] = any_int();
  return buffer[3] == 9 ? first_of(buffer) : 0;
}
