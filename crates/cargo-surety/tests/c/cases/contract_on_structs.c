//~ PROVEN
struct vector { int *data; unsigned length, room; };
struct pair { long a, b, c; };
struct pair push(struct vector *v, struct pair p, int (*unused)(int))
  __CPROVER_requires(__CPROVER_is_fresh(v, sizeof *v) && v->length < v->room && __CPROVER_is_fresh(v->data, v->room * sizeof(int)))
  __CPROVER_assigns(v->length, v->data[v->length])
  __CPROVER_ensures(v->length == __CPROVER_old(v->length) + 1 && v->data[v->length - 1] == 7 && __CPROVER_return_value.c == p.c)
{ v->data[v->length++] = 7; p.a = 0; return p; }
