//~ VIOLATED bounds
int main(void) { int a[4] = {0}; assert(__CPROVER_forall { int i; i < 4 ==> a[i] == 0 }); }
