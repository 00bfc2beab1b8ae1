//~ VIOLATED postcondition replayed
//@ assumes: no library function but `strtol` and its kin sets `errno`
#include <errno.h>
int last(void) __CPROVER_ensures(__CPROVER_return_value == 0) { return errno; }
