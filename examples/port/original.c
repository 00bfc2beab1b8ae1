#include <stddef.h>
#include <stdint.h>

int weekday(int days) { return days % 7; }

uint32_t checksum(const uint8_t *data, size_t length) {
  uint32_t sum = 5381;
  while (length--) sum = (sum << 5) + sum + *data++;
  return sum;
}

int parse_digit(int c, uint8_t *value) {
  if (c == ' ') return -2;
  if (c < '0' || c > '9') return -1;
  *value = c - '0';
  return 0;
}
