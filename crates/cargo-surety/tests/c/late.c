/* Each case fails, but only in a late turn, and each aims at one step of the argument for induction. */
#include <alloca.h>
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) void name(void)
int nondet_int(void);
int __CPROVER_uninterpreted_next(int);

static int length(void) {
  int value = nondet_int();
  __CPROVER_assume(1 <= value && value <= 1000000);
  return value;
}

/* Forms and the count of turns. */

CASE(narrow_counter_wraps) {
  unsigned char c = 0;
  for (int i = 0, n = length(); i < n; i++) assert(c++ == i);
}

CASE(narrow_signed_counter_turns_negative) {
  signed char c = 0;
  for (int i = 0, n = length(); i < n; i++) assert(c++ >= 0);
}

CASE(long_stride_wraps) {
  unsigned long x = 0;
  for (int i = 0, n = length(); i < n; i++) assert((x += 1UL << 58) != 0);
}

CASE(wide_counter) {
  unsigned __int128 x = -40;
  while (nondet_int()) assert(++x != 0);
}

CASE(float_absorbs_its_step) {
  float x = 16777180;
  while (nondet_int()) {
    float before = x++;
    assert(x > before);
  }
}

CASE(bit_field_wraps) {
  struct { unsigned low : 5, high : 3; } s = {0, 1};
  for (int i = 0, n = length(); i < n; i++) assert(s.low++ == i);
}

/* What a turn changes. */

CASE(carry_reaches_the_next_byte) {
  union { unsigned whole; unsigned char bytes[4]; } u = {220};
  while (nondet_int()) u.whole++, assert(u.bytes[1] == 0);
}

CASE(byte_of_a_scalar_is_written) {
  unsigned x = 0;
  for (int i = 0, n = length(); i < n; i++) {
    if (i == 20) ((char *)&x)[3] = 1;
    assert(++x < 0x1000000);
  }
}

static int quiet;
CASE(global_is_first_written_late) {
  for (int i = 0, n = length(); i < n; i++)
    if (i == 20) quiet = 1;
  assert(!quiet);
}

CASE(pointer_moves_to_another_object) {
  int a = 0, b = 0, *p = &a;
  for (int i = 0, n = length(); i < n; i++) {
    *p = 1;
    if (i == 20) p = &b;
  }
  assert(b == 0);
}

static int zero(void) { return 0; }
static int one(void) { return 1; }
CASE(callee_changes) {
  int (*call)(void) = zero;
  for (int i = 0, n = length(); i < n; i++) {
    assert(call() == 0);
    if (i == 20) call = one;
  }
}

CASE(uninitialised_bytes_are_copied_out) {
  struct pair { int a, b; } kept = {0, 0};
  for (int i = 0, n = length(); i < n; i++) {
    struct pair fresh;
    if (i == 20) kept = fresh;
    assert(kept.b == 0);
  }
}

CASE(buffer_is_replaced) {
  int *p = calloc(2, 4);
  for (int i = 0, n = length(); i < n; i++) {
    assert(p[1] == 0);
    free(p);
    p = i == 20 ? malloc(8) : calloc(2, 4);
  }
}

CASE(buffer_shrinks) {
  char *p = malloc(30);
  for (int i = 0, n = length(); i < n; i++) p = realloc(p, 30 - i), p[5] = 0;
}

CASE(stack_block_of_an_earlier_turn) {
  int *earlier = 0;
  for (int i = 0, n = length(); i < n; i++) {
    int *now = alloca(4);
    *now = i;
    if (i == 20) assert(*earlier == i);
    earlier = now;
  }
}

CASE(array_of_falling_length) {
  for (int i = 0, n = length(); i < n; i++) {
    char a[30 - i];
    a[5] = 0;
  }
}

CASE(value_passes_down_a_line) {
  int a[24] = {1};
  while (nondet_int()) memmove(a + 1, a, 23 * sizeof *a), assert(a[23] == 0);
}

CASE(uninterpreted_chain) {
  int x = 0;
  for (int i = 0, n = length(); i < n; i++) x = __CPROVER_uninterpreted_next(x), assert(i < 12 || x != 5);
}

/* Equations hold modulo a width. */

CASE(sum_of_narrow_parts) {
  unsigned char x = 0, y = 0;
  int i = 0;
  for (int n = length(); i < n; i++)
    if (nondet_int()) x += 8;
    else y += 8;
  assert(x + y == 8 * i);
}

CASE(half_of_a_wrapped_double) {
  unsigned x = 0, y = 0;
  while (nondet_int())
    if (nondet_int()) x += 1 << 27, y += 1 << 28;
  assert(y / 2 == x);
}

/* Windows and elements. */

CASE(index_wraps_round_a_ring) {
  int n = length(), *a = calloc(1000000, 4), i = 0;
  for (; i < n; i++) a[i & 31] = i;
  assert(a[3] <= 3);
}

CASE(writes_overlap) {
  int n = length();
  char *a = malloc(n + 4);
  for (int i = 0; i < n; i++) a[i] = 1, a[i + 1 - 9 * (i == 20)] = 2;
  assert(n < 15 || a[12] == 1);
}

CASE(source_is_overwritten_late) {
  int n = length(), *a = malloc(4L * n), *b = malloc(4L * n);
  for (int i = 0; i < n; i++) {
    a[i] = b[i];
    if (i == 20) b[8]++;
  }
  assert(n < 9 || a[8] == b[8]);
}

CASE(fronts_cross) {
  int n = length(), *a = malloc(4L * n + 160);
  for (int i = 0; i < n && i < 40; i++) a[i] = 1, a[39 - i] = 2;
  assert(n < 10 || a[9] == 1);
}

CASE(library_writes_outside_the_window) {
  int n = length();
  char *a = calloc(n + 1, 1);
  for (int i = 0; i < n; i++) {
    a[i] = 1;
    if (i == 20) memset(a + i, 1, n - i + 1);
  }
  assert(a[n] == 0);
}

CASE(scanned_part_is_changed) {
  int n = length(), *a = malloc(4L * n), i = 0;
  for (; i < n && a[i] != 0; i++)
    if (i == 20) a[10] = 0;
  assert(i <= 10 || a[10] != 0);
}

CASE(write_that_does_not_move_reaches_the_rest) {
  int n = length(), *a = calloc(n + 1, 4);
  for (int i = 0; i < n; i++) a[i / 20 * n / (i / 20 + !(i / 20))] = 1;
  assert(a[n] == 0);
}

/* Earlier turns that are assumed. */

CASE(fails_just_after_the_assumed_turns) {
  int a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 1;
  while (nondet_int()) a = b, b = c, c = d, d = e, e = f, f = g, g = h, assert(a == 0);
}

CASE(exit_in_an_assumed_turn) {
  for (int i = 0;; i++) {
    assert(i <= 13);
    if (i == 13 || nondet_int()) {
      assert(i != 11);
      break;
    }
  }
}

CASE(only_one_turn_fails) {
  for (unsigned i = 0; i < 12; i++) {
    if (nondet_int()) return;
    assert(i != 9);
  }
}

CASE(inner_loop_fails_in_a_late_outer_turn) {
  for (int i = 0, n = length(); i < n; i++)
    for (int j = 0; j < i && nondet_int(); j++) assert(j < 10);
}

/* The shape of the loop. */

CASE(two_ways_in) {
  int i = 0;
  if (nondet_int()) goto second;
first:
  i++;
second:
  i += 2;
  assert(i != 32);
  if (i < 1000 && nondet_int()) goto first;
}

CASE(jump_from_inner_to_outer_head) {
  int i = 0, skipped = 0;
again:
  while (i < 1000 && nondet_int()) {
    i++;
    while (nondet_int())
      if (i == 12) {
        skipped = 1;
        goto again;
      }
    assert(!skipped);
  }
}

static int walk(int depth) {
  int i = 0;
  while (i < 1000 && nondet_int()) i += depth && i == 10 ? 1 + 2000 * (walk(depth - 1) == 12) : 1;
  return i;
}
CASE(same_loop_at_two_depths) { assert(walk(1) <= 1000); }
