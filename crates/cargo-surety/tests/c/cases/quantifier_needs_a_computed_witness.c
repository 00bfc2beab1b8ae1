//~ PROVEN
// Each instance serves for one x alone, so only Z3 can finish this.
int main(void) {
  unsigned key;
  assert(__CPROVER_forall { unsigned x; __CPROVER_exists { unsigned y; y + key == 3 * x } });
}
