//~ VIOLATED null replayed
struct node { long key; struct node *next; };
int main(void) { struct node last = {1, 0}, first = {2, &last}; _Bool on; return (on ? &last : &first)->next->key > 0; }
