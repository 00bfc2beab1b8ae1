//~ NOT-PROVEN
// Clang folds the condition without its check.
int main(void) { if (2147483647 + 1 < 0) return 1; }
