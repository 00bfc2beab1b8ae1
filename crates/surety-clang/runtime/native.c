/* The hooks of a native replay, which take their values from a tape.

   The arguments are the tape's file, and the kind and message of the failure that is expected. The tape has a number
   for each scalar, and for each piece of memory a count followed by that many pairs of an offset and a byte. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum status { ENDED = 90, CONFIRMED, OTHER_FAILURE, CANNOT };
enum { MOST_ALLOCATIONS = 1 << 16 };

struct allocation {
  char *start;
  size_t size;
  _Bool is_live;
};

static FILE *tape;
static const char *expected_kind, *expected_message;
static struct allocation allocations[MOST_ALLOCATIONS];
static size_t allocation_count, first_new;
char *argv_of_main[1];

void __surety_replayed(void);

int main(int count, char **arguments) {
  if (count != 4 || !(tape = fopen(arguments[1], "r"))) return CANNOT;
  expected_kind = arguments[2], expected_message = arguments[3];
  __surety_replayed();
  _exit(ENDED);
}

static unsigned long long next(void) {
  unsigned long long value;
  if (fscanf(tape, "%llu", &value) != 1) _exit(ENDED);
  return value;
}

unsigned long long __surety_input(int source, int bits) { return next(); }

void __surety_arbitrary(void *start, size_t size, int source, size_t unit) {
  if (size > 1 << 28) _exit(CANNOT);
  memset(start, 0, size);
  for (unsigned long long count = next(); count > 0; count--) {
    unsigned long long offset = next(), byte = next();
    if (offset < size) ((char *)start)[offset] = byte;
  }
}

_Bool __surety_check(_Bool holds, const char *kind, const char *message) {
  if (!holds && !strcmp(kind, expected_kind) && !strncmp(message, expected_message, strlen(expected_message)))
    _exit(CONFIRMED);
  return holds;
}

void __surety_fail(const char *kind, const char *message) {
  _exit(strcmp(kind, expected_kind) ? OTHER_FAILURE : CONFIRMED);
}

void __surety_begin(void) {}
void __surety_exit(void) { _exit(ENDED); }
void __surety_assume(_Bool holds) {
  if (!holds) _exit(ENDED);
}
void __surety_restrict(_Bool holds) { __surety_assume(holds); }

void *__surety_allocate(size_t size, int variable) {
  char *start = malloc(size);
  if (!start || allocation_count == MOST_ALLOCATIONS) _exit(CANNOT);
  allocations[allocation_count++] = (struct allocation){start, size, 1};
  return start;
}

static struct allocation *find(const void *pointer) {
  for (struct allocation *found = allocations + allocation_count; found-- > allocations;)
    if ((size_t)pointer - (size_t)found->start <= found->size) return found;
  return 0;
}

/* Nothing is known of variables, so a question about one ends the replay. */
static struct allocation *known(const void *pointer) {
  static struct allocation null;
  struct allocation *found = pointer ? find(pointer) : &null;
  if (!found) _exit(CANNOT);
  return found;
}

void __surety_free(void *memory) {
  struct allocation *found = find(memory);
  if (found) found->is_live = 0;
  free(memory);
}

size_t __surety_object(const void *pointer) { return (size_t)known(pointer)->start; }
__CPROVER_ssize_t __surety_offset(const void *pointer) { return (size_t)pointer - __surety_object(pointer); }
size_t __surety_size(const void *pointer) { return known(pointer)->size; }
_Bool __surety_is_live(const void *pointer) { return known(pointer)->is_live; }
_Bool __surety_is_writable(const void *pointer) { return known(pointer)->is_live; }
_Bool __surety_is_dynamic(const void *pointer) { return known(pointer)->start; }
_Bool __surety_is_new(const void *pointer) { return pointer && known(pointer) >= allocations + first_new; }
_Bool __surety_reaches(void (*function)(void), const void *pointer) { return 0; }

/* A replay ends before a contract stands for anything, and checks no frame. */

char __surety_open(enum __surety_region region) {
  if (region == __surety_past) _exit(CANNOT);
  if (region == __surety_function) first_new = allocation_count;
  return 0;
}

int __surety_target(const char *advice) { return 0; }
void __surety_close(void *unused) {}
void __surety_write(const void *start, size_t size, int is_own_static) {}
void __surety_may_free(const void *pointer) {}
void __surety_enter(void) {}
void __surety_finish(void) {}

/* Every other function that the program lacks is replaced by this one, so that a replay calls nothing unknown. */
void __surety_unknown(void) { _exit(CANNOT); }
void __surety_unsupported(const char *what) { _exit(CANNOT); }
