//~ VIOLATED assertion replayed
// Clang gives x no lifetime markers, because of the label.
#include <assert.h>
int main(void) { int turn = 0; again:; int x; if (turn) assert(x == 5); x = 5; if (!turn++) goto again; }
