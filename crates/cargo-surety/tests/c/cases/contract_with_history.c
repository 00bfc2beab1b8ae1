//~ PROVEN
int total;
void move(int *from, int *to, int amount)
  __CPROVER_requires(__CPROVER_is_fresh(from, sizeof *from) && __CPROVER_is_fresh(to, sizeof *to))
  __CPROVER_requires(0 <= amount && amount <= *from && *to < 1000 && *from < 1000)
  __CPROVER_assigns(*from, *to)
  __CPROVER_ensures(*from == __CPROVER_old(*from) - amount && *to == __CPROVER_old(*to) + amount)
{ *from -= amount; *to += amount; amount = 0; }
int main(void) { int a = 5, b = 1; move(&a, &b, 2); assert(a == 3 && b == 3 && total == 0); }
