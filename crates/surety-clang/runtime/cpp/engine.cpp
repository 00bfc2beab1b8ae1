// Memory, exceptions and start-up, for the engine. The C library comes from `../library.c`.

#include <bits/functexcept.h>
#include <cstddef>
#include <new>

extern "C" {
[[noreturn]] void __surety_fail(const char *kind, const char *message);
[[noreturn]] void __surety_unsupported(const char *what);
void *__rust_alloc(size_t size, size_t alignment);
void __surety_free(void *);
void __surety_resize(void *, size_t);
size_t __surety_size(const void *);
ptrdiff_t __surety_offset(const void *);
bool __surety_is_dynamic(const void *);

// Whether a clause or helper has a `catch`.
extern const bool __surety_catches;
}

constexpr size_t LARGEST_ALLOCATION = 1 << 24;
// A step that is shorter than this cannot reach another object, or wrap around.
constexpr long LONGEST_STEP = 1L << 28;

void *operator new(size_t size) {
  if (size > LARGEST_ALLOCATION) __surety_unsupported("an allocation of more than 16 MiB");
  return __rust_alloc(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
}

void operator delete(void *memory) noexcept {
  if (memory) __surety_free(memory);
}

void *operator new[](size_t size) { return operator new(size); }
void *operator new(size_t size, const std::nothrow_t &) noexcept { return operator new(size); }
void operator delete[](void *memory) noexcept { operator delete(memory); }
void operator delete(void *memory, size_t) noexcept { operator delete(memory); }
void operator delete[](void *memory, size_t) noexcept { operator delete(memory); }

[[noreturn]] static void throws(const char *message) {
  if (__surety_catches) __surety_unsupported("an exception that may be caught");
  __surety_fail("throw", message);
}

namespace std {
const nothrow_t nothrow;

void __throw_out_of_range(const char *) { throws("it throws std::out_of_range"); }
void __throw_length_error(const char *) { throws("it throws std::length_error"); }
void __throw_logic_error(const char *) { throws("it throws std::logic_error"); }
void __throw_invalid_argument(const char *) { throws("it throws std::invalid_argument"); }
void __throw_overflow_error(const char *) { throws("it throws std::overflow_error"); }
void __throw_bad_function_call() { throws("it throws std::bad_function_call"); }
void __throw_bad_array_new_length() { throws("it throws std::bad_array_new_length"); }
void __throw_bad_alloc() { throws("it throws std::bad_alloc"); }
} // namespace std

extern "C" {
void *__cxa_allocate_exception(size_t) noexcept { throws("it throws an exception"); }
int __cxa_guard_acquire(long *) { return 1; }
void __cxa_guard_release(long *guard) { *guard = 1; }
int __cxa_atexit(void (*)(void *), void *, void *) { return 0; }
int __cxa_thread_atexit(void (*)(void *), void *, void *) { return 0; }

void __sanitizer_annotate_contiguous_container(char *start, char *, char *, char *end) {
  if (start) __surety_resize(start, end - start);
}

void __surety_guard_step(const char *from, const char *to, long step) {
  bool is_short = (step < LONGEST_STEP) & (step > -LONGEST_STEP);
  if (!is_short || size_t(__surety_offset(from) + (to - from)) > __surety_size(from))
    __surety_fail("bounds", "an iterator moves outside its container");
}

// A node is a whole allocation, and a list's header never is.
void __surety_guard_list_element(const void *const *iterator) {
  if (!__surety_is_dynamic(*iterator) || __surety_offset(*iterator) != 0)
    __surety_fail("bounds", "it uses the element at the end() of a list");
}
}
