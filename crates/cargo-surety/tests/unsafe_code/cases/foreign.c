#include <assert.h>
#include <stdlib.h>

extern unsigned LIMIT;
unsigned twice_in_rust(unsigned);

int add(int a, int b) { return a + b; }
unsigned four_times(unsigned n) { return twice_in_rust(twice_in_rust(n)); }
int is_below_limit(unsigned n) { return n < LIMIT; }
void apply(void (*function)(int *), int *to) { function(to); }
void insist(int holds) { assert(holds); }
void give_up(void) { abort(); }

void fill(unsigned char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) bytes[i] = 7;
}

int *boxed(int value) {
  int *box = malloc(sizeof *box);
  *box = value;
  return box;
}

struct pair { unsigned char tag; unsigned value; };
struct point { float x, y; };
struct wide { long words[4]; };
struct triple { unsigned char bytes[3]; };

struct pair bumped(struct pair pair) { pair.value++; return pair; }
struct point mirrored(struct point point) { return (struct point){point.y, point.x}; }
struct wide doubled(struct wide wide) { wide.words[3] *= 2; return wide; }
struct triple rotated(struct triple old) { return (struct triple){{old.bytes[1], old.bytes[2], old.bytes[0]}}; }
_Bool is_negative(signed char n) { return n < 0; }

int counter;
void count(void) { counter++; }
int is_positive(const int *n) { return *n > 0 ? 1 : 0; }
int *local(void) { int n = 1, *volatile address = &n; return address; }
int *unwritten(void) { return malloc(sizeof(int)); }
