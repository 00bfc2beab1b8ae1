//~ PROVEN
#include <stdlib.h>
void fill(int a[], size_t n, int value)
  __CPROVER_requires(n < 100000000 && __CPROVER_is_fresh(a, n * sizeof(int)))
  __CPROVER_assigns(__CPROVER_object_upto(a, n * sizeof(int)))
  __CPROVER_ensures(__CPROVER_forall { size_t j; j < n ==> a[j] == value })
{
  for (size_t i = 0; i < n; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(a, i * sizeof(int)))
    __CPROVER_loop_invariant(i <= n && __CPROVER_forall { size_t j; j < i ==> a[j] == value })
    a[i] = value;
}
int main(void) { int a[10]; a[9] = 1; fill(a, 9, 4); assert(a[3] == 4 && a[9] == 1); }
