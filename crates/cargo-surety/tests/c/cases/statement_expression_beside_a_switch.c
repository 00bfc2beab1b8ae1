//~ PROVEN
#define LARGER(a, b) ({ __auto_type left = (a); __auto_type right = (b); left > right ? left : right; })
#define PAIR(x) ({ int both = (x); (struct pair){both, both}; })
struct pair { int first, second; };
int main(void) {
  int x = nondet_int();
  switch (x) {
  case 1: x = 2;
  }
  assert(LARGER(x, 5) >= 5 && PAIR(x).second == x);
}
