//~ PROVEN
//@ assumes: fresh memory is aligned
void set(char *p, int on) __CPROVER_requires(__CPROVER_is_fresh(p, 1)) __CPROVER_assigns(on : *p) { if (on) *p = 1; }
int main(void) { set("abc", 0); }
