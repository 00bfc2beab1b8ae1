//~ VIOLATED frame-write
#include <stdlib.h>
int main(void) {
  char *p = malloc(1);
  for (int i = 0; i < 2; i++) __CPROVER_assigns(i) __CPROVER_loop_invariant(0 <= i) free(p);
}
