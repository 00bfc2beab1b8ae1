// Signatures that fit their ports only as adapters.toml says.
#include <stddef.h>
#include <stdint.h>

uint32_t swapped(uint8_t low, uint8_t high) { return high << 8 | low; }
uint32_t scaled(uint16_t x, int shift) { return (uint32_t)x << shift; }
uint32_t first_word(const uint8_t *p) { return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24; }

struct meter { uint32_t total; };
void meter_add(struct meter *m, uint32_t by) { m->total += by; }

size_t without_zeros(const uint8_t *in, size_t n, uint8_t *out) {
  size_t kept = 0;
  for (size_t i = 0; i < n; i++) if (in[i]) out[kept++] = in[i];
  return kept;
}

int32_t ratio(int32_t a, int32_t b) { return a / b; }

int digit(int c, uint8_t *value) {
  if (c == ' ') return -2;
  if (c < '0' || c > '9') return -1;
  *value = c - '0';
  return 0;
}

int ordering(uint8_t a, uint8_t b) { return a - b; }

static uint8_t stack[2], top;
void push(uint8_t x) { stack[top++] = x; }
uint8_t pop(void) { return stack[--top]; }

static uint8_t last;
void remember(uint8_t x) { last = x; }

int spend(uint8_t *funds, uint8_t cost) { if (cost > *funds) return -1; *funds -= cost; return 0; }
