//~ VIOLATED assertion
int one(void) __CPROVER_ensures(__CPROVER_return_value > 0) { return 1; }
int main(void) { assert(one() == 1); }
