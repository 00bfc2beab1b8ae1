//~ safe 9
#include "inputs.h"

template <class T, int N> class Stack {
  T items[N] = {};
  int count = 0;

public:
  bool empty() const { return count == 0; }
  void push(const T &item) { items[count++] = item; }
  T pop() { return items[--count]; }
};

int main() {
  Stack<int, 8> in, out;
  int sent = 0, received = 0;
  for (int step = 0; step < 8; step++) {
    if (any_int()) {
      in.push(sent++);
      continue;
    }
    if (out.empty())
      while (!in.empty()) out.push(in.pop());
    if (out.empty()) continue;
    int item = out.pop();
    assert(item == received);
    received++;
  }
}
