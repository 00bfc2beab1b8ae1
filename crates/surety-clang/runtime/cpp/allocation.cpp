// `new`, `delete` and the exceptions of libstdc++, for a program and for a side of a comparison.

#include <bits/functexcept.h>
#include <cstdlib>
#include <new>

// A program may have its own.
#define REPLACEABLE __attribute__((weak))

REPLACEABLE void *operator new(size_t size) {
  // This is what an array of negative length asks for.
  if (size > __PTRDIFF_MAX__) std::__throw_bad_alloc();
  void *memory = malloc(size);
  if (!memory) std::__throw_bad_alloc();
  return memory;
}
REPLACEABLE void *operator new[](size_t size) { return operator new(size); }
REPLACEABLE void operator delete(void *memory) noexcept { free(memory); }
REPLACEABLE void operator delete[](void *memory) noexcept { operator delete(memory); }
REPLACEABLE void operator delete(void *memory, size_t) noexcept { operator delete(memory); }
REPLACEABLE void operator delete[](void *memory, size_t) noexcept { operator delete[](memory); }

// Handlers are compiled away, so nothing can be said of what follows a throw.
#define THROWS(what) __surety_unsupported("an exception: " what " is thrown")

namespace std {
void __throw_out_of_range(const char *) { THROWS("std::out_of_range"); }
void __throw_length_error(const char *) { THROWS("std::length_error"); }
void __throw_logic_error(const char *) { THROWS("std::logic_error"); }
void __throw_bad_function_call() { THROWS("std::bad_function_call"); }
void __throw_bad_array_new_length() { THROWS("std::bad_array_new_length"); }
void __throw_bad_alloc() { THROWS("std::bad_alloc"); }
} // namespace std
