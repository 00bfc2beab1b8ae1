//~ PROVEN
struct item { int key; short flag; long weight; int rest[2]; } items[500];
int main(void) {
  unsigned k;
  __CPROVER_assume(k < 500);
  for (int i = 0; i < 500; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(items, i * sizeof *items))
    __CPROVER_loop_invariant(0 <= i && i <= 500 && __CPROVER_forall { int j; 0 <= j && j < i ==> items[j].weight == j })
    items[i] = (struct item){.weight = i};
  assert(items[k].weight == k);
}
