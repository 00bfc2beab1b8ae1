//~ PROVEN
#include <string.h>
int main(void) {
  char rows[100][8];
  for (int i = 0; i < 100; i++)
    __CPROVER_assigns(i, __CPROVER_object_upto(rows, 8 * i))
    __CPROVER_loop_invariant(0 <= i && i <= 100 && (i > 3 ==> rows[3][2] == 1 && rows[3][7] == 0))
  {
    memset(rows[i], 0, 8);
    for (int j = 0; j < 4; j++) rows[i][j] = 1;
  }
  assert(rows[3][2] == 1);
}
