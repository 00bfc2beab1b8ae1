//~ VIOLATED assertion overflow replayed
void reach_error() {}
struct Point {
  int x, y;
  Point() : x(0) {}
  __attribute__((no_sanitize("undefined"))) int next() { return y + 1; }
};
int main() {
  Point *point = new Point;
  if (point->next() == 3) reach_error();
}
