//~ PROVEN
struct flags { unsigned count : 3; _Bool ready : 1; char *name; };
void step(struct flags *f)
__CPROVER_requires(__CPROVER_is_fresh(f, sizeof *f) && f->count < 7)
__CPROVER_assigns(*f)
__CPROVER_ensures(f->count == __CPROVER_old(f->count) + 1 && __CPROVER_old(f->count) - 7 < 0)
__CPROVER_ensures(f->ready == __CPROVER_old(f->ready) && f->name == __CPROVER_old(f->name))
__CPROVER_ensures(__CPROVER_old(*f).count < f->count)
{ f->count++; }
