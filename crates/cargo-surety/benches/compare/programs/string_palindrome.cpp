//~ safe 12
#include "inputs.h"
#include <string>

int main() {
  char letters[4] = {0};
  for (int i = 0; i < 3; i++) letters[i] = between('a', 'z');
  std::string text(letters);
  for (int i = 2; i >= 0; i--) text += letters[i];
  assert(text.length() == 6);
  for (int i = 0; i < 3; i++) assert(text[i] == text[5 - i]);
}
