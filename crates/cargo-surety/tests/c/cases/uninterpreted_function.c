//~ PROVEN
int __CPROVER_uninterpreted_f(int, int);
int main(void) { int a, b; assert(a == b ==> __CPROVER_uninterpreted_f(a, 1) == __CPROVER_uninterpreted_f(b, 1)); }
