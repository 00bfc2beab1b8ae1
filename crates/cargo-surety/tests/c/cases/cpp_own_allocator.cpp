//~ VIOLATED assertion replayed
extern "C" void *malloc(unsigned long);
static int allocations;
void *operator new(unsigned long size) { return allocations++, malloc(size); }
int main() {
  new int[2];
  __CPROVER_assert(allocations == 0, "nothing is allocated");
}
