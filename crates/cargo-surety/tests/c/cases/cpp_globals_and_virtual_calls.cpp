//~ PROVEN
#include <cassert>
int nondet_int();
struct Base {
  virtual ~Base() {}
  virtual int get() const = 0;
};
struct Derived : Base {
  int value = nondet_int() & 7;
  int get() const override { return value + 1; }
} global;
constexpr int twice(int x) { return assert(x < 100), 2 * x; }
static_assert(twice(2) == 4);
int calls() {
  static int count = global.get();
  return count++;
}
int main() {
  Base &base = global;
  int first = calls();
  auto is_next = [=](int x) { return x == first + 1; };
  assert(first == base.get() && first > 0 && is_next(calls()) && twice(first) <= 16);
}
