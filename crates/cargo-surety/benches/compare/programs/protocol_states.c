//~ unsafe 21
#include "inputs.h"

enum state { CLOSED, GREETED, CHALLENGED, TRUSTED, SENDING };

int main(void) {
  enum state state = CLOSED;
  int has_password = 0, failures = 0;
  for (int step = 0; step < 20; step++) {
    switch (any_byte()) {
    case 'H': state = state == CLOSED ? GREETED : state; break;
    case 'U': state = state == GREETED ? CHALLENGED : state; break;
    case 'P':
      if (state == CHALLENGED) has_password = 1, state = TRUSTED;
      break;
    case 'X':
      if (state == CHALLENGED) state = ++failures == 5 ? state + 1 : GREETED;
      break;
    case 'D': state = state == TRUSTED ? SENDING : state; break;
    case 'Q': state = CLOSED, has_password = 0; break;
    }
    assert(state != SENDING || has_password);
  }
}
