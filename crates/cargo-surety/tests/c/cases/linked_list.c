//~ PROVEN
#include <stdlib.h>
struct node { int key; struct node *next; };
struct node *insert(struct node *list, int key) {
  if (list && list->key < key) { list->next = insert(list->next, key); return list; }
  struct node *new = malloc(sizeof *new);
  *new = (struct node){key, list};
  return new;
}
int main(void) {
  struct node *list = 0;
  for (int i = 0; i < 4; i++) list = insert(list, nondet_int());
  while (list) { struct node *next = list->next; assert(!next || list->key <= next->key); free(list); list = next; }
}
