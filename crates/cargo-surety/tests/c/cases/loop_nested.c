//~ PROVEN
int main(void) {
  int a[100][100], x, y;
  __CPROVER_assume(0 <= x && x < 100 && 0 <= y && y < 100);
  for (int i = 0; i < 100; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(a, i * sizeof a[0]))
    __CPROVER_loop_invariant(0 <= i && i <= 100 && (x < i ==> a[x][y] == 0))
    for (int j = 0; j < 100; j++)
      __CPROVER_assigns(j, __CPROVER_object_upto(a[i], j * sizeof(int)))
      __CPROVER_loop_invariant(0 <= j && j <= 100 && (y < j ==> a[i][y] == 0))
      a[i][j] = 0;
  assert(a[x][y] == 0);
}
