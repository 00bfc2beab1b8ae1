//~ PROVEN
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  char text[5], copy[10];
  text[4] = 0;
  strcat(strcpy(copy, text), "x");
  assert(strlen(copy) == strlen(text) + 1 && strncmp(copy, text, strlen(text)) == 0 && strchr(copy, 'x'));
  assert(!isdigit(text[0] & 127) || !isalpha(toupper(text[0] & 127)));
  assert(atoi(" -42") == -42);
  fprintf(stderr, "%s %5d\n", copy, 3);
}
