/* The C library's functions for memory, text and numbers, for the engine. A native replay uses the real ones. */

#define FORALL(name, holds)                                                                                            \
  ({                                                                                                                   \
    int truth = __surety_forall(64);                                                                                   \
    if (truth == 2) {                                                                                                  \
      size_t name = __surety_bound();                                                                                  \
      __surety_body(holds);                                                                                            \
    }                                                                                                                  \
    truth;                                                                                                             \
  })

/* Memory. A length with many values is handled by a quantifier, and not by trying each. */

static void read_range(const void *start, size_t length) {
  if (length == 0) return;
  *(const volatile char *)start;
  if (!__CPROVER_r_ok(start, length)) __surety_fail("bounds", "an access is outside its object");
}

static void copy_apart(char *to, const char *from, size_t length) {
  __surety_forget(to, length);
  __surety_assume(FORALL(i, i >= length || to[i] == from[i]));
}

void *memmove(void *to, const void *from, size_t length) {
  __surety_write(to, length, 0);
  if (__surety_is_few(length)) return __builtin_memmove(to, from, length);
  read_range(from, length);
  if (__CPROVER_same_object(to, from)) {
    char *between = __surety_allocate(length, 0);
    copy_apart(between, from, length);
    copy_apart(to, between, length);
    __surety_free(between);
  } else {
    copy_apart(to, from, length);
  }
  return to;
}

void *memcpy(void *to, const void *from, size_t length) {
  size_t distance = (size_t)to - (size_t)from;
  if (__CPROVER_same_object(to, from) && (distance < length | -distance < length)) {
    read_range(from, length);
    __surety_fail("overlap", "the source and the destination of a copy overlap");
  }
  return memmove(to, from, length);
}

void *memset(void *to, int value, size_t length) {
  __surety_write(to, length, 0);
  if (__surety_is_few(length)) return __builtin_memset(to, value, length);
  __surety_forget(to, length);
  __surety_assume(FORALL(i, i >= length || ((char *)to)[i] == (char)value));
  return to;
}

/* An array of variable length in a comparison. It is a variable, so `__surety_release` ends it and `free` does not. */
void *__surety_allocate_array(size_t count, size_t each) {
  size_t size;
  if (__builtin_mul_overflow(count, each, &size) || size > __PTRDIFF_MAX__)
    __surety_fail("bounds", "the length of an array is negative, or too large for any object");
  void *memory = __surety_allocate(size, 1);
  __surety_arbitrary(memory, size, 0, 4);
  return memory;
}

void bzero(void *to, size_t length) { memset(to, 0, length); }

/* Only the sign of a comparison is specified. */
int memcmp(const void *left, const void *right, size_t length) {
  const unsigned char *a = left, *b = right;
  read_range(a, length);
  read_range(b, length);
  for (size_t i = 0; i < length; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

int bcmp(const void *a, const void *b, size_t length) { return memcmp(a, b, length); }

void *memchr(const void *start, int wanted, size_t length) {
  const unsigned char *bytes = start;
  for (size_t i = 0; i < length; i++)
    if (bytes[i] == (unsigned char)wanted) return (void *)(bytes + i);
  return 0;
}

/* Characters, in the C locale. */

static int within(int c, int low, int high) { return low <= c & c <= high; }

int isdigit(int c) { return within(c, '0', '9'); }
int islower(int c) { return within(c, 'a', 'z'); }
int isupper(int c) { return within(c, 'A', 'Z'); }
int isalpha(int c) { return islower(c) | isupper(c); }
int isalnum(int c) { return isalpha(c) | isdigit(c); }
int isxdigit(int c) { return isdigit(c) | within(c, 'a', 'f') | within(c, 'A', 'F'); }
int isblank(int c) { return c == ' ' | c == '\t'; }
int isspace(int c) { return c == ' ' | within(c, '\t', '\r'); }
int iscntrl(int c) { return within(c, 0, 31) | c == 127; }
int isprint(int c) { return within(c, ' ', '~'); }
int isgraph(int c) { return within(c, '!', '~'); }
int ispunct(int c) { return isgraph(c) & !isalnum(c); }
int isascii(int c) { return within(c, 0, 127); }
int tolower(int c) { return isupper(c) ? c + 32 : c; }
int toupper(int c) { return islower(c) ? c - 32 : c; }

/* Strings. */

size_t strnlen(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

int strncmp(const char *a, const char *b, size_t most) {
  for (size_t i = 0; i < most; i++)
    if (a[i] != b[i] | !a[i]) return (unsigned char)a[i] - (unsigned char)b[i];
  return 0;
}

int strncasecmp(const char *a, const char *b, size_t most) {
  for (size_t i = 0; i < most; i++) {
    int difference = tolower((unsigned char)a[i]) - tolower((unsigned char)b[i]);
    if (difference != 0 | !a[i]) return difference;
  }
  return 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }
int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, -1); }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

char *strncpy(char *to, const char *from, size_t room) {
  size_t length = strnlen(from, room);
  memcpy(to, from, length);
  memset(to + length, 0, room - length);
  return to;
}

char *strncat(char *to, const char *from, size_t most) {
  char *end = to + strlen(to);
  size_t length = strnlen(from, most);
  memcpy(end, from, length);
  memset(end + length, 0, 1);
  return to;
}

char *strcat(char *to, const char *from) { return strncat(to, from, -1); }

char *strchr(const char *text, int wanted) {
  for (;; text++) {
    if (*text == (char)wanted) return (char *)text;
    if (!*text) return 0;
  }
}

char *strrchr(const char *text, int wanted) {
  for (size_t i = strlen(text) + 1; i-- > 0;)
    if (text[i] == (char)wanted) return (char *)text + i;
  return 0;
}

char *strstr(const char *text, const char *part) {
  for (size_t length = strlen(part);; text++) {
    if (strncmp(text, part, length) == 0) return (char *)text;
    if (!*text) return 0;
  }
}

size_t strspn(const char *text, const char *set) {
  size_t length = 0;
  while (text[length] && strchr(set, text[length])) length++;
  return length;
}

size_t strcspn(const char *text, const char *set) {
  size_t length = 0;
  while (!strchr(set, text[length])) length++;
  return length;
}

char *strpbrk(const char *text, const char *set) {
  text += strcspn(text, set);
  return *text ? (char *)text : 0;
}

static long parse_decimal(const char *text, unsigned long greatest) {
  while (isspace(*text)) text++;
  _Bool is_negative = *text == '-';
  if (is_negative | *text == '+') text++;
  unsigned long value = 0;
  for (; isdigit(*text); text++) {
    _Bool overflows = value > greatest / 10;
    value = 10 * value + (*text - '0');
    if (CHECKS_OVERFLOW && (overflows | value > greatest + is_negative))
      __surety_fail("overflow", "the number in the string is out of range");
  }
  return is_negative ? -value : value;
}

int atoi(const char *text) { return parse_decimal(text, __INT_MAX__); }
long atol(const char *text) { return parse_decimal(text, __LONG_MAX__); }
long long atoll(const char *text) { return atol(text); }

int *__errno_location(void) {
  static int error_number;
  return &error_number;
}

#define ERANGE 34

/* 36 if it is a digit in no base. */
static int digit_value(int c) { return isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : 36; }

static _Bool has_prefix(const char *text, char letter, int base) {
  return text[0] == '0' && (text[1] | 32) == letter && digit_value(text[2]) < base;
}

/* Only C23 knows the prefix `0b`. */
static unsigned long parse_integer(const char *text, char **end, int base, _Bool is_signed, _Bool is_c23) {
  if (base < 0 | base == 1 | base > 36) __surety_unsupported("`strtol` in a base that does not exist");
  const char *at = text;
  while (isspace(*at)) at++;
  _Bool is_negative = *at == '-', overflows = 0;
  if (is_negative | *at == '+') at++;
  if ((base == 0 | base == 16) && has_prefix(at, 'x', 16)) at += 2, base = 16;
  else if (is_c23 && (base == 0 | base == 2) && has_prefix(at, 'b', 2)) at += 2, base = 2;
  else if (base == 0) base = *at == '0' ? 8 : 10;

  const char *digits = at;
  unsigned long value = 0;
  for (; base <= 10 ? within(*at, '0', '0' + base - 1) : digit_value(*at) < base; at++) {
    unsigned long digit = base <= 10 ? *at - '0' : digit_value(*at);
    overflows |= value > ~0UL / base;
    value = value * base + digit;
    overflows |= value < digit;
  }
  if (end) {
    __surety_write(end, sizeof *end, 0);
    *end = (char *)(at == digits ? text : at);
  }
  unsigned long limit = is_signed ? __LONG_MAX__ + (unsigned long)is_negative : ~0UL;
  if (overflows | value > limit) return *__errno_location() = ERANGE, limit;
  return is_negative ? -value : value;
}

/* Since version 2.38, glibc's headers may give these a second name. */
#define PARSER(type, name, is_signed)                                                                                  \
  type name(const char *text, char **end, int base) { return parse_integer(text, end, base, is_signed, 0); }           \
  type __isoc23_##name(const char *text, char **end, int base) { return parse_integer(text, end, base, is_signed, 1); }
PARSER(long, strtol, 1)
PARSER(long long, strtoll, 1)
PARSER(unsigned long, strtoul, 0)
PARSER(unsigned long long, strtoull, 0)

/* Arithmetic. */

#define DIVIDER(type, name, greatest)                                                                                  \
  struct name { type quot, rem; } name(type dividend, type divisor) {                                                  \
    if (divisor == 0) __surety_fail("division", "division by zero");                                                   \
    if (dividend < -greatest & divisor == -1) __surety_fail("overflow", "the least integer is divided by -1");         \
    return (struct name){dividend / divisor, dividend % divisor};                                                      \
  }
DIVIDER(int, div, __INT_MAX__)
DIVIDER(long, ldiv, __LONG_MAX__)
DIVIDER(long long, lldiv, __LONG_LONG_MAX__)

/* A step down stops 53 bits above the least normal number, so that only the last product rounds. */
double ldexp(double x, int exponent) {
  for (int step = 0; step < 2; step++) {
    if (exponent > 1023) x *= 0x1p1023, exponent -= 1023;
    else if (exponent < -1022) x *= 0x1p-969, exponent += 969;
  }
  exponent = exponent > 1023 ? 1023 : exponent < -1022 ? -1022 : exponent;
  union { unsigned long long bits; double value; } power = {(unsigned long long)(exponent + 1023) << 52};
  return x * power.value;
}

float ldexpf(float x, int exponent) { return ldexp(x, exponent); }
