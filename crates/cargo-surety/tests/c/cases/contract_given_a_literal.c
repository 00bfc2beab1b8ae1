//~ VIOLATED frame-write
void set(char *p) __CPROVER_requires(__CPROVER_is_fresh(p, 1)) __CPROVER_assigns(*p) { *p = 1; }
int main(void) { set("abc"); }
