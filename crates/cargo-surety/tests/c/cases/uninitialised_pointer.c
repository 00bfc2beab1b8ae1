//~ VIOLATED null invalid-pointer bounds undefined-behaviour
int main(void) { char *p; *p = 1; }
