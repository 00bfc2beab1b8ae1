//~ PROVEN
//@ assumes: canonical quiet NaN
int main(void) { _Bool b; float x = b ? 1.5f : 2.5f; __CPROVER_assert(x + x >= 3, "doubled"); }
