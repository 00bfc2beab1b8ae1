//~ unsafe 6
#include "inputs.h"
#include <stdlib.h>

struct node {
  int value;
  struct node *next;
};

int main(void) {
  struct node *list = NULL, *previous = NULL;
  for (int i = 0; i < 5; i++) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){any_int(), list};
    list = node;
  }
  for (struct node *node = list, *next; node; previous = node, node = next) {
    next = node->next;
    if (node->value != 7) continue;
    if (previous) previous->next = next;
    else list = next;
    free(node);
  }
}
