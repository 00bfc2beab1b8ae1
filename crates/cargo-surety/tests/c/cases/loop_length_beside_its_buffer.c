//~ PROVEN
struct buffer { int length; char bytes[1000]; int guard; };
int main(void) {
  struct buffer b;
  b.length = 0, b.guard = 1, b.bytes[999] = 2;
  while (b.length < 999)
    __CPROVER_assigns(b.length, __CPROVER_object_upto(b.bytes, b.length))
    __CPROVER_loop_invariant(0 <= b.length && b.length <= 999)
    b.bytes[b.length++] = 0;
  assert(b.guard == 1 && b.bytes[999] == 2);
}
