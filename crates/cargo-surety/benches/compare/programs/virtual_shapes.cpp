//~ safe 5
#include "inputs.h"

struct Shape {
  virtual ~Shape() {}
  virtual int perimeter() const = 0;
};

struct Square : Shape {
  int side = between(1, 1000);
  int perimeter() const override { return 4 * side; }
};

struct Rectangle : Shape {
  int width = between(1, 1000), height = between(1, 1000);
  int perimeter() const override { return 2 * (width + height); }
};

int main() {
  int total = 0;
  for (int i = 0; i < 4; i++) {
    Shape *shape = any_int() ? static_cast<Shape *>(new Square) : new Rectangle;
    total += shape->perimeter();
    delete shape;
  }
  assert(total >= 16 && total % 2 == 0);
}
