//~ VIOLATED assertion
unsigned long strlen(const char *text) { return 7; }
int main(void) { __CPROVER_assert(strlen("a") == 1, "one"); }
