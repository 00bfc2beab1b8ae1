//~ VIOLATED assertion
int late;
void note(int i) { if (i == 777) late = 1; }
int main(void) {
  for (int i = 0; i < 1000; i++) __CPROVER_loop_invariant(0 <= i && i <= 1000) note(i);
  assert(late == 0);
}
