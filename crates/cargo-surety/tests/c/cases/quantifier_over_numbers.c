//~ VIOLATED assertion
int main(void) {
  unsigned char x;
  assert(__CPROVER_exists { unsigned char y; y == x });
  assert(__CPROVER_exists { unsigned char y; y > x });
}
