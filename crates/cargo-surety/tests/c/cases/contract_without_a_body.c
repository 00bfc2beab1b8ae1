//~ PROVEN
int sensor(int, char *) __CPROVER_ensures(0 <= __CPROVER_return_value && __CPROVER_return_value < 4);
int main(void) { int a[4] = {0}; return a[sensor(1, "x")]; }
