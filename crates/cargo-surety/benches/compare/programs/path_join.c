//~ safe 15
#include "inputs.h"
#include <string.h>

int main(void) {
  char folder[7] = {0}, name[7] = {0}, path[14];
  for (int i = 0; i < 6; i++) folder[i] = any_byte(), name[i] = any_byte();
  strcpy(path, folder);
  strcat(path, "/");
  strcat(path, name);
  assert(strlen(path) == strlen(folder) + 1 + strlen(name));
}
