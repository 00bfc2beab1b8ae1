//~ PROVEN
int main(void) {
  _Bool a, b, c;
  assert((a ==> b ==> c) == (!a || !b || c));
  assert((a || b ==> c <==> a) == ((!(a || b) || c) == a));
  int x = a ==> b ? 2 : 3;
  assert(x == 3 <==> a && !b);
}
