// What a C++ program needs of its runtime. With `containers.cpp` and `allocation.cpp`, it is one more of its files.

#include <cstdlib>
#include <exception>
#include <ios>

namespace std {
void terminate() noexcept { __surety_fail("assertion", "`std::terminate` is called"); }
void __glibcxx_assert_fail(const char *, int, const char *, const char *condition) noexcept {
  __surety_fail("precondition", condition);
}

// Any use of a stream has no model.
ios_base::Init::Init() {}
ios_base::Init::~Init() {}
} // namespace std

constexpr int MOST_DESTRUCTORS = 64;
static struct {
  void (*destroy)(void *), *object;
} destructors[MOST_DESTRUCTORS];
static int destructor_count;

extern "C" {
// A result lists among its assumptions that nothing depends on a hash.
const bool __surety_sees_hashes = false;

void *__cxa_allocate_exception(size_t) noexcept { THROWS("an object"); }
void __cxa_pure_virtual() { __surety_fail("undefined-behaviour", "a pure virtual function is called"); }

int __cxa_guard_acquire(char *guard) {
  if (guard[1]++) __surety_fail("undefined-behaviour", "a static variable's initialiser reaches its declaration");
  return 1;
}
void __cxa_guard_release(char *guard) { guard[0] = 1; }

int __cxa_atexit(void (*destroy)(void *), void *object, void *) noexcept {
  if (destructor_count == MOST_DESTRUCTORS) __surety_unsupported("more than 64 static variables with destructors");
  destructors[destructor_count++] = {destroy, object};
  return 0;
}

void __surety_destroy_statics() {
  while (destructor_count > 0) {
    auto last = destructors[--destructor_count];
    last.destroy(last.object);
  }
}

REPLACEABLE void exit(int) noexcept {
  __surety_destroy_statics();
  __surety_exit();
}
}
