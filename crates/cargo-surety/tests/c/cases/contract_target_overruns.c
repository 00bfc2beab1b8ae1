//~ VIOLATED assertion
void set(char *p) __CPROVER_requires(__CPROVER_is_fresh(p, 4))
__CPROVER_assigns(__CPROVER_object_upto(p, __CPROVER_OBJECT_SIZE(p))) { p[0] = 1; }
int main(void) { char b[8] = {0}; set(b + 1); __CPROVER_assert(b[1] == 0, "kept"); }
