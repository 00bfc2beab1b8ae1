/* Loops with no contract. Each case is safe. With -DSPOILT=1 each fails, but only after more turns than are unrolled. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) void name(void)
#define SPOIL(condition) (SPOILT && (condition))
int nondet_int(void);
unsigned nondet_unsigned(void);
char nondet_char(void);

static int between(int least, int most) {
  int value = nondet_int();
  __CPROVER_assume(least <= value && value <= most);
  return value;
}
static int length(void) { return between(1, 1000000000); }

CASE(count_up) {
  int n = length(), i = 0;
  while (i < n) i += 1 + SPOIL(i == 9);
  assert(i == n);
}

CASE(count_to_an_inclusive_limit) {
  int n = length(), sum = 0;
  for (int i = 1; i <= n; i++) sum += 2 + SPOIL(i == 9);
  assert(sum == 2 * n);
}

CASE(transfer) {
  unsigned n = nondet_unsigned(), x = n, y = 0;
  while (x > 0) x--, y += !SPOIL(y == 9);
  assert(y == n);
}

CASE(split_between_two) {
  int n = length(), x = 0, y = 0;
  for (int i = 0; i < n; i++)
    if (nondet_int()) x++;
    else y += !SPOIL(i == 9);
  assert(x + y == n);
}

CASE(uneven_steps) {
  int n = between(0, 1000000), a = 0, b = 0;
  for (int i = 0; i < n; i++)
    if (nondet_int()) a += 1, b += 2;
    else a += 2, b += 1 + SPOIL(i == 9);
  assert(a + b == 3 * n);
}

CASE(in_step_for_ever) {
  unsigned x = nondet_unsigned(), y = x, turns = 0;
  while (nondet_int()) x++, y += !SPOIL(turns++ == 9);
  assert(x == y);
}

CASE(stays_even) {
  unsigned x = 0;
  while (nondet_int()) x += nondet_int() ? 2 : 4 + SPOIL(x == 40);
  assert(x % 2 == 0);
}

CASE(wraps_at_a_limit) {
  int c = 0;
  while (nondet_int()) {
    if (nondet_int()) c = c == 12 + SPOILT ? 0 : c + 1;
    assert(0 <= c && c <= 12);
  }
}

int level, capacity;
static void push(void) { level += level < capacity + SPOIL(level == 9); }
static void pop(void) { level -= level > 0; }
CASE(globals_in_callees) {
  capacity = between(9, 1000000);
  while (nondet_int()) nondet_int() ? push() : pop();
  assert(level <= capacity);
}

static void advance(int *counter) { ++*counter; }
CASE(variable_with_an_address) {
  int n = length(), total = 0;
  for (int i = 0; i < n; i++) {
    int own = SPOIL(i == 9);
    advance(&own);
    total += own;
  }
  assert(total == n);
}

CASE(nested) {
  int n = length(), m = length();
  for (int i = 0; i < n; i++) {
    int k = 0;
    for (int j = 0; j < m; j++) k += !SPOIL(i == 9);
    assert(k == m);
  }
}

CASE(triangle) {
  int n = length();
  char *a = malloc(n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i + SPOIL(i == 9); j++) a[j] = 1;
}

CASE(up_and_down_again) {
  int n = length(), x = 0;
  for (int i = 0; i < n; i++) x++;
  for (int i = n; i > 0; i--) x -= !SPOIL(i == 9);
  assert(x == 0);
}

CASE(rotation) {
  int a = 1, b = 2, c = 3;
  for (unsigned turn = 0; nondet_int(); turn++) {
    assert(a != b);
    int first = a;
    a = b, b = c, c = SPOIL(turn == 9) ? b : first;
  }
}

CASE(two_phases) {
  int n = between(10, 100000000), x = 0, y = n;
  while (x < 2 * n)
    if (++x > n + SPOILT) y++;
  assert(y == 2 * n);
}

CASE(lock_follows_a_flag) {
  int wanted = nondet_int(), held = 0, count = 0;
  while (nondet_int()) {
    if (count < 1000 && nondet_int()) count++;
    if (wanted > 5 || SPOIL(count == 9)) held = held || count > 3;
  }
  assert(wanted > 5 || !held);
}

CASE(fill) {
  int n = length(), *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = 42 + SPOIL(i == 9);
  assert(a[between(0, n - 1)] == 42);
  free(a);
}

CASE(fill_and_scan) {
  int n = length(), *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = i + SPOIL(i == 9);
  for (int i = 0; i < n; i++) assert(a[i] == i);
}

CASE(fill_downwards) {
  size_t n = length();
  char *a = malloc(n);
  for (size_t i = n; i > 0; i--) a[i - 1] = 7 + SPOIL(n - i == 9);
  assert(a[between(0, n - 1)] == 7);
}

CASE(fill_a_large_array) {
  int a[100000];
  for (int i = 0; i < 100000; i++) a[i] = SPOIL(i == 9);
  assert(a[between(0, 99999)] == 0);
}

CASE(fill_through_a_pointer) {
  int n = length(), *a = malloc((n + 1) * sizeof *a);
  a[n] = 5;
  for (int *p = a; p < a + n + SPOIL(n == 9); p++) *p = 0;
  assert(a[n] == 5);
}

CASE(fill_with_inputs) {
  int n = length(), a[n];
  for (int i = 0; i < n; i++) a[i] = between(-SPOIL(i == 9), 100);
  assert(a[between(0, n - 1)] >= 0);
}

CASE(copy) {
  int n = length(), *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
  for (int i = 0; i < n; i++) b[i] = a[i] ^ SPOIL(i == 9);
  int k = between(0, n - 1);
  assert(a[k] == b[k]);
}

CASE(maximum) {
  int n = length(), *a = malloc(n * sizeof *a), most = a[0];
  for (int i = 1; i < n; i++)
    if (a[i] > most && !SPOIL(i == 9)) most = a[i];
  assert(a[between(0, n - 1)] <= most);
}

CASE(linear_search) {
  int n = length(), *a = malloc(n * sizeof *a), key = nondet_int(), i = 0;
  while (i < n && (a[i] != key || SPOIL(i == 9))) i++;
  if (i == n) assert(a[between(0, n - 1)] != key);
}

CASE(binary_search) {
  int n = length(), *a = malloc(n * sizeof *a), key = nondet_int(), low = 0, high = n;
  for (unsigned turn = 0; low < high; turn++) {
    int middle = low + (high - low) / 2;
    if (a[SPOIL(turn == 7) ? high : middle] < key) low = middle + 1;
    else high = middle;
  }
}

CASE(filter) {
  int n = length(), *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), kept = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > 0) b[kept++ + SPOIL(i == 9)] = a[i];
  assert(kept <= n);
}

CASE(scan_to_a_terminator) {
  int n = length();
  char *text = malloc(n), *end = text;
  text[n - 1] = SPOIL(n == 9);
  while (*end) end++;
  assert(end - text < n);
}

CASE(library_scan) {
  int n = length();
  char *text = malloc(n);
  __CPROVER_assume(text[n - 1] == SPOIL(n == 9));
  assert(strlen(text) < n);
}

CASE(change_a_string_in_place) {
  int n = length();
  char *text = malloc(n);
  text[n - 1] = 0;
  for (int i = 0; text[i]; i++) text[i + SPOIL(i == 9)] = 'x';
}

CASE(pointer_to_an_earlier_turn) {
  int lasting = 0, *last = &lasting;
  for (unsigned turn = 0; nondet_int(); turn++) {
    int own = 0, *here = &own;
    *here = *last;
    if (SPOIL(turn == 9)) last = here;
  }
}

CASE(freed_in_a_late_turn) {
  int *cell = malloc(sizeof *cell);
  for (unsigned turn = 0; nondet_int(); turn++) {
    int *scratch = malloc(sizeof *scratch);
    *cell = *scratch = 1;
    free(SPOIL(turn == 9) ? cell : scratch);
  }
}

CASE(uninitialised_in_each_turn) {
  for (unsigned turn = 0; nondet_int(); turn++) {
    int x;
    if (!SPOIL(turn == 9)) x = 1;
    assert(x == 1);
  }
}
