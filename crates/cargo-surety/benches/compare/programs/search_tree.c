//~ safe 5
#include "inputs.h"
#include <stdlib.h>

struct node {
  int key;
  struct node *left, *right;
};

static struct node **place_of(struct node **place, int key) {
  while (*place && (*place)->key != key) place = key < (*place)->key ? &(*place)->left : &(*place)->right;
  return place;
}

int main(void) {
  struct node *root = NULL;
  int keys[4];
  for (int i = 0; i < 4; i++) {
    struct node **place = place_of(&root, keys[i] = any_int());
    if (*place) continue;
    *place = malloc(sizeof **place);
    **place = (struct node){keys[i], NULL, NULL};
  }
  assert(*place_of(&root, keys[between(0, 3)]));
}
