/* The hooks of C that a Rust harness calls in a native run. Those of the `kani` crate read the tape and report. */

#include <stdlib.h>
#include <string.h>

unsigned __int128 __surety_integer(unsigned bits, _Bool is_signed);
void __surety_claim(_Bool holds, const char *kind, size_t kind_length, const char *message, size_t length);
_Noreturn void __surety_lacks(const char *what, size_t length);

unsigned long long __surety_input(int source, int bits) { return __surety_integer(bits, 0); }

/* A witness that needs other bytes than these is not run. */
void __surety_arbitrary(void *start, size_t size, int source, size_t unit) { memset(start, 0, size); }

_Bool __surety_check(_Bool holds, const char *kind, const char *message) {
  __surety_claim(holds, kind, strlen(kind), message, strlen(message));
  return holds;
}

void __surety_fail(const char *kind, const char *message) {
  __surety_check(0, kind, message);
  abort();
}

void __surety_restrict(_Bool holds) { __surety_assume(holds); }
void __surety_exit(void) { abort(); }
void __surety_unsupported(const char *what) { __surety_lacks(what, strlen(what)); }
void __surety_unknown(void) { __surety_unsupported("a native run cannot follow this path"); }

void *__surety_allocate(size_t size, int variable) { return malloc(size); }
void __surety_free(void *memory) { free(memory); }

void __surety_write(const void *start, size_t size, int is_own_static) {}
void __surety_may_free(const void *pointer) {}
void __surety_finish(void) {}

/* Nothing is known of objects, so a question about one ends the run. */
#define UNKNOWN(type, name, ...)                                                                                       \
  type __surety_##name(__VA_ARGS__) { __surety_unsupported("a native run knows nothing of C's objects"); }
UNKNOWN(size_t, object, const void *pointer)
UNKNOWN(__CPROVER_ssize_t, offset, const void *pointer)
UNKNOWN(size_t, size, const void *pointer)
UNKNOWN(_Bool, is_live, const void *pointer)
UNKNOWN(_Bool, is_writable, const void *pointer)
UNKNOWN(_Bool, is_dynamic, const void *pointer)
UNKNOWN(_Bool, is_new, const void *pointer)
UNKNOWN(_Bool, reaches, void (*function)(void), const void *pointer)
