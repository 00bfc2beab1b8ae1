//~ UNSUPPORTED
int calls;
int bump(void) { return ++calls; }
int main(void) { for (int i = 0; i < 3; i++) __CPROVER_loop_invariant(bump()) {} }
