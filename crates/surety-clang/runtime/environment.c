/* What a program's surroundings do, for the engine and for a native replay alike. MODEL(f) takes the place of an `f`
   that the program does not define. */

#define MODEL(name) __surety_model_##name
typedef __CPROVER_size_t size_t;

void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
size_t strlen(const char *);

/* Assertions and assumptions. */

void __surety_assert(_Bool holds, const char *message) { __surety_check(holds, "assertion", message); }
void MODEL(__VERIFIER_assert)(int holds) { __surety_assert(holds, "`__VERIFIER_assert` fails"); }
void MODEL(__VERIFIER_assume)(int holds) { __surety_restrict(holds); }
void MODEL(assume_abort_if_not)(int holds) { __surety_restrict(holds); }
void MODEL(reach_error)(void) { __surety_fail("assertion", "`reach_error` is called"); }
void MODEL(__VERIFIER_error)(void) { __surety_fail("assertion", "`__VERIFIER_error` is called"); }
void MODEL(__VERIFIER_atomic_begin)(void) {}
void MODEL(__VERIFIER_atomic_end)(void) {}
void MODEL(__assert_fail)(const char *text, const char *file, unsigned line, const char *function) {
  __surety_fail("assertion", text);
}

void MODEL(abort)(void) { __surety_restrict(0); }
void MODEL(exit)(int status) { __surety_exit(); }
void MODEL(_exit)(int status) { __surety_exit(); }
void MODEL(_Exit)(int status) { __surety_exit(); }

/* Clang's checks. The operands are zero-extended, or passed by address if they are wider than 64 bits. */

struct type {
  unsigned short kind, info;
};
struct arithmetic {
  const char *file;
  unsigned line, column;
  /* Only a shift has the second. */
  const struct type *type, *second_type;
};

#define HANDLER(name, ...) void MODEL(__ubsan_handle_##name##_abort)(const struct arithmetic *data, ##__VA_ARGS__)
HANDLER(add_overflow, size_t a, size_t b) { __surety_fail("overflow", "signed addition overflows"); }
HANDLER(sub_overflow, size_t a, size_t b) { __surety_fail("overflow", "signed subtraction overflows"); }
HANDLER(mul_overflow, size_t a, size_t b) { __surety_fail("overflow", "signed multiplication overflows"); }
HANDLER(negate_overflow, size_t a) { __surety_fail("overflow", "signed negation overflows"); }
HANDLER(divrem_overflow, size_t a, size_t b) {
  _Bool is_wide = data->type->info >> 1 > 6;
  if (is_wide ? *(__int128 *)b == 0 : b == 0) __surety_fail("division", "division by zero");
  __surety_fail("overflow", "the least integer is divided by -1");
}
HANDLER(shift_out_of_bounds, size_t a, size_t b) {
  _Bool is_wide = data->second_type->info >> 1 > 6;
  if ((is_wide ? *(unsigned __int128 *)b : b) >> (data->type->info >> 1))
    __surety_fail("shift", "a shift's distance is negative, or not below the width");
  __surety_fail("overflow", "a signed left shift overflows");
}
HANDLER(out_of_bounds, size_t index) { __surety_fail("bounds", "an index is outside its array"); }
HANDLER(vla_bound_not_positive, size_t length) { __surety_fail("bounds", "an array's length is not positive"); }
HANDLER(type_mismatch_v1, size_t address) { __surety_fail("alignment", "a misaligned pointer is dereferenced"); }
HANDLER(float_cast_overflow, size_t value) { __surety_fail("conversion", "a float is outside the integer type"); }
HANDLER(load_invalid_value, size_t value) { __surety_fail("undefined-behaviour", "a `bool` is neither 0 nor 1"); }
HANDLER(invalid_builtin) { __surety_fail("undefined-behaviour", "a builtin is given zero"); }

/* Allocation. */

static _Bool is_refused(size_t size) { return MALLOC_MAY_FAIL && (size >> 38 || __surety_input(0, 1)); }

void *MODEL(malloc)(size_t size) {
  if (is_refused(size)) return 0;
  void *memory = __surety_allocate(size, 0);
  __surety_arbitrary(memory, size, 0, 4);
  return memory;
}

void *MODEL(calloc)(size_t count, size_t each) {
  size_t size;
  _Bool overflows = __builtin_mul_overflow(count, each, &size);
  if (MALLOC_MAY_FAIL && overflows || is_refused(size)) return 0;
  __surety_assume(!overflows);
  return __builtin_memset(__surety_allocate(size, 0), 0, size);
}

void MODEL(free)(void *memory) {
  if (memory) __surety_free(memory);
}

void *MODEL(realloc)(void *old, size_t size) {
  void *new = MODEL(malloc)(size);
  if (new && old) {
    size_t old_size = __surety_size(old);
    if (__CPROVER_is_freeable(old)) memcpy(new, old, old_size < size ? old_size : size);
    __surety_free(old);
  }
  return new;
}

char *MODEL(strndup)(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  char *copy = MODEL(calloc)(length + 1, 1);
  return copy ? memcpy(copy, text, length) : 0;
}

char *MODEL(strdup)(const char *text) { return MODEL(strndup)(text, -1); }

void *__surety_copy(void *to, const void *from, size_t length) { return memcpy(to, from, length); }

/* Input and output. What is printed is read, and discarded. */

static int any_between(int least, int most) {
  int value = __surety_input(0, 32);
  __surety_assume(least <= value && value <= most);
  return value;
}

void __surety_read_string(const volatile char *text) {
  while (*text) text++;
}

int __surety_argument_count(void) { return any_between(1, 1 << 20); }
int MODEL(rand)(void) { return any_between(0, __INT_MAX__); }
long MODEL(random)(void) { return any_between(0, __INT_MAX__); }
void MODEL(srand)(unsigned seed) {}
int MODEL(getchar)(void) { return any_between(-1, 255); }
int MODEL(putchar)(int c) { return (unsigned char)c; }
int MODEL(fputc)(int c, void *stream) { return (unsigned char)c; }
int MODEL(fflush)(void *stream) { return 0; }
int MODEL(fputs)(const char *text, void *stream) {
  __surety_read_string(text);
  return any_between(0, __INT_MAX__);
}
int MODEL(puts)(const char *text) { return MODEL(fputs)(text, 0); }

int MODEL(abs)(int value) {
  if (CHECKS_OVERFLOW && value < -__INT_MAX__) __surety_fail("overflow", "`abs` overflows");
  return value < 0 ? -(unsigned)value : value;
}
long MODEL(labs)(long value) {
  if (CHECKS_OVERFLOW && value < -__LONG_MAX__) __surety_fail("overflow", "`labs` overflows");
  return value < 0 ? -(unsigned long)value : value;
}
long long MODEL(llabs)(long long value) { return MODEL(labs)(value); }

/* CBMC's built-in functions. */

static _Bool has_room(const void *pointer, size_t length) {
  size_t offset = __surety_offset(pointer), size = __surety_size(pointer);
  return length <= size & offset <= size - length;
}

_Bool __CPROVER_r_ok(const void *p, size_t length) { return __surety_is_live(p) && has_room(p, length); }
_Bool __CPROVER_w_ok(const void *p, size_t length) { return __surety_is_writable(p) && has_room(p, length); }
_Bool __CPROVER_rw_ok(const void *p, size_t length) { return __CPROVER_w_ok(p, length); }
_Bool __CPROVER_same_object(const void *p, const void *q) { return __surety_object(p) == __surety_object(q); }
_Bool __CPROVER_DYNAMIC_OBJECT(const void *p) { return __surety_is_dynamic(p); }
_Bool __CPROVER_was_freed(const void *p) { return __surety_is_dynamic(p) && !__surety_is_live(p); }
size_t __CPROVER_OBJECT_SIZE(const void *p) { return __surety_size(p); }
size_t __CPROVER_POINTER_OBJECT(const void *p) { return __surety_object(p); }
__CPROVER_ssize_t __CPROVER_POINTER_OFFSET(const void *p) { return __surety_offset(p); }

_Bool __CPROVER_is_freeable(const void *p) {
  return __surety_is_dynamic(p) && __surety_is_live(p) && __surety_offset(p) == 0;
}
_Bool __CPROVER_pointer_equals(const void *p, const void *q) { return p == q && (!q || __CPROVER_r_ok(q, 0)); }
_Bool __CPROVER_pointer_in_range(const void *low, const void *p, const void *high) {
  return __CPROVER_same_object(low, high) & low <= p & p <= high;
}
_Bool __CPROVER_pointer_in_range_dfcc(const void *low, const void *p, const void *high) {
  return __CPROVER_pointer_in_range(low, p, high);
}

void __CPROVER_havoc_slice(void *start, size_t length) {
  __surety_write(start, length, 0);
  __surety_arbitrary(start, length, 0, 4);
}
void __CPROVER_havoc_object(void *p) { __CPROVER_havoc_slice((char *)p - __surety_offset(p), __surety_size(p)); }
void MODEL(__VERIFIER_nondet_memory)(void *start, size_t length) { __CPROVER_havoc_slice(start, length); }

/* Function contracts. */

/* The body is checked with a fresh pointer that it can free, so a caller must give it one. */
void __surety_require_freeable(const void *memory, const char *message) {
  __surety_check(!memory || __CPROVER_is_freeable(memory), "precondition", message);
}

void __surety_maybe_free(void *memory) {
  if (memory && __CPROVER_is_freeable(memory) && __surety_input(0, 1)) __surety_free(memory);
}

_Bool __surety_is_fresh(struct __surety_fresh *fresh, void **place, size_t size) {
  if (fresh->__mode == __surety_make) {
    /* It may be false as well, or `is_fresh(p, n) || p == NULL` would lose its second case. */
    if (!__surety_input(-1, 1)) return 0;
    *place = __surety_allocate(size, 0);
    __surety_arbitrary(*place, size, 0, 4);
    return 1;
  }
  const void *pointer = *place;
  /* Either answer may have been the one given above, and the clause may need either. */
  if (fresh->__mode == __surety_made) return __surety_input(-1, 1);
  if (!__CPROVER_r_ok(pointer, size)) return 0;
  /* The other side of the contract is given a new object, so this one must be as good as new to it. */
  if (fresh->__mode == __surety_given && __surety_reaches(fresh->__checker, pointer)) return 0;
  if (fresh->__mode == __surety_returned && !(__surety_is_new(pointer) && __CPROVER_is_freeable(pointer))) return 0;
  for (int i = 0; i < fresh->__count; i++)
    if (__CPROVER_same_object(fresh->__pointers[i], pointer)) return 0;
  if (fresh->__count == 16) __surety_unsupported("a contract with more than 16 fresh pointers");
  fresh->__pointers[fresh->__count++] = pointer;
  return 1;
}
