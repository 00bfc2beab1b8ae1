//~ VIOLATED assertion replayed
void reach_error(void) {}
int main(void) { void (*call)(void) = reach_error; call(); }
