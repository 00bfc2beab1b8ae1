//~ safe 9
#include "inputs.h"
#include <stdlib.h>

struct node {
  int value;
  struct node *next;
};

int main(void) {
  int length = between(0, 8), values[8];
  struct node *list = NULL, *reversed = NULL;
  for (int i = 0; i < length; i++) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){values[i] = any_int(), list};
    list = node;
  }
  while (list) {
    struct node *rest = list->next;
    list->next = reversed, reversed = list, list = rest;
  }
  for (int i = 0; i < length; i++) {
    struct node *rest = reversed->next;
    assert(reversed->value == values[i]);
    free(reversed);
    reversed = rest;
  }
}
