// The ways in which a clause is undefined. The engine and a native replay both run this.

#include <cstddef>
#include <list>
#include <set>

extern "C" {
[[noreturn]] void __surety_fail(const char *kind, const char *message);

[[noreturn]] void __surety_outside() { __surety_fail("outside", "an index leaves its range"); }

#define HANDLER(name, kind, message)                                                                                   \
  void __ubsan_handle_##name() { __surety_fail(kind, message); }

HANDLER(add_overflow_minimal_abort, "overflow", "a signed addition overflows")
HANDLER(sub_overflow_minimal_abort, "overflow", "a signed subtraction overflows")
HANDLER(mul_overflow_minimal_abort, "overflow", "a signed multiplication overflows")
HANDLER(negate_overflow_minimal_abort, "overflow", "a signed negation overflows")
HANDLER(divrem_overflow_minimal_abort, "division", "it divides by zero, or divides the least integer by -1")
HANDLER(shift_out_of_bounds_minimal_abort, "shift", "it shifts by a negative amount, or by the width or more")
HANDLER(out_of_bounds_minimal_abort, "range", "an index is outside its array")
HANDLER(vla_bound_not_positive_minimal_abort, "range", "an array's length is not positive")
HANDLER(float_cast_overflow_minimal_abort, "conversion", "a floating-point value does not fit its integer type")
HANDLER(invalid_builtin_minimal_abort, "builtin", "a builtin is given an argument outside its domain")
HANDLER(missing_return_minimal, "return", "a function ends without returning a value")
HANDLER(builtin_unreachable_minimal, "unreachable", "it reaches code that is marked unreachable")

void __assert_fail(const char *, const char *, unsigned, const char *) { __surety_fail("assertion", "an assert fails"); }
void abort() noexcept { __surety_fail("assertion", "it aborts"); }

// `guards.rs` writes the calls to these.

void __surety_guard_abs(long value) {
  if (value == -__LONG_MAX__ - 1) __surety_fail("overflow", "an absolute value overflows");
}

long labs(long value) noexcept {
  __surety_guard_abs(value);
  return __builtin_labs(value);
}

long long llabs(long long value) noexcept { return labs(value); }

int abs(int value) noexcept {
  if (value == -__INT_MAX__ - 1) __surety_fail("overflow", "an absolute value overflows");
  return __builtin_abs(value);
}

using Link = std::__detail::_List_node_base;

Link **__surety_list_advance(Link **iterator) {
  *iterator = (*iterator)->_M_next;
  return iterator;
}

using Node = std::_Rb_tree_node_base;

// The header and the root are each other's parents, and the root is black.
static bool is_end(const Node *node) {
  return node->_M_color == std::_S_red && (!node->_M_parent || node->_M_parent->_M_parent == node);
}

void __surety_guard_tree_element(const Node *const *iterator) {
  if (is_end(*iterator)) __surety_fail("range", "it uses the element at the end() of a set or map");
}

void __surety_guard_tree_retreat(const Node *const *iterator) {
  const Node *header = *iterator;
  while (!is_end(header)) header = header->_M_parent;
  if (header->_M_left == *iterator) __surety_fail("range", "it steps before the begin() of a set or map");
}
}

namespace std {
void __glibcxx_assert_fail(const char *, int, const char *, const char *) noexcept {
  __surety_fail("range", "an access is out of range, or a container is empty");
}
} // namespace std
