// What ordinary ports do to a signature.
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

uint8_t last_byte(const uint8_t *p, uint8_t n) { return n ? p[n - 1] : 0; }
bool too_long(const uint8_t *p, uint8_t n) { return n == 0; }
bool too_long_by_name(const uint8_t *p, int8_t n) { return n < 0; }

int same_status(int x) { if (x < 0) exit(x); return x; }
int other_status(int x) { if (x < 0) exit(1); return x; }
int only_c_exits(int x) { if (x < 0) exit(0); return x; }
int exit_or_panic(int x) { if (x < 0) exit(1); return x; }
void last_words(void) { exit(1); }

uint32_t next_id(uint32_t id) { return id + 1; }
uint32_t wrong_id(uint32_t id) { return id + 1; }
void split_id(uint32_t id, uint16_t *low) { *low = id; }
void clear_ids(uint32_t *ids, size_t n) { while (n--) ids[n] = 0; }

enum kind { DOT = 1, LINE = 5, BOX };
struct shape { enum kind kind; uint8_t size; };
int ink(struct shape s) { return s.kind == DOT ? 1 : s.kind == LINE ? s.size : 4 * s.size; }
int wrong_ink(const struct shape *s) { return ink(*s); }
void grow(enum kind *k) { *k = *k == DOT ? LINE : BOX; }
void wrong_grow(enum kind *k) { *k = BOX; }
bool has_box(const enum kind *all, size_t n) { while (n--) if (all[n] > LINE) return true; return false; }

void to_bytes(uint32_t x, uint8_t out[4]) { for (int i = 0; i < 4; i++) out[i] = x >> 8 * i; }
void to_other_bytes(uint32_t x, uint8_t out[4]) { to_bytes(x, out); }
void to_more_bytes(uint32_t x, uint8_t *out) { to_bytes(x, out), out[4] = 0; }
bool to_digit(uint8_t x, char *out) { *out = '0' + x % 10; return x < 10; }
void answer(bool yes, char *out) { strcpy(out, yes ? "yes" : "no"); }
void wrong_answer(bool yes, char *out) { answer(yes, out); }

size_t length_or_zero(const char *s) { return s ? strlen(s) : 0; }
bool is_missing(const char *s) { return !s || !*s; }
size_t forgets_null(const char *s) { return strlen(s); }

struct tagged { uint8_t tag; };
bool is_bad(struct tagged *t) { return t->tag == 255; }
bool misses_bad(struct tagged *t) { return false; }
