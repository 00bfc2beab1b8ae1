//~ VIOLATED frame-write
int calls;
void count(void) { calls = 1; }
int main(void) { for (int i = 0; i < 10; i++) __CPROVER_assigns(i) __CPROVER_loop_invariant(i >= 0) count(); }
