//~ PROVEN
#include <stdlib.h>
size_t length(const char *text, size_t room)
  __CPROVER_requires(0 < room && room < 1000000 && __CPROVER_is_fresh(text, room))
  __CPROVER_requires(__CPROVER_exists { size_t j; j < room && text[j] == 0 })
  __CPROVER_ensures(__CPROVER_return_value < room && text[__CPROVER_return_value] == 0)
{
  size_t i = 0;
  while (text[i])
    __CPROVER_loop_invariant(i < room && __CPROVER_forall { size_t j; j < i ==> text[j] != 0 })
    __CPROVER_decreases(room - i)
    i++;
  return i;
}
