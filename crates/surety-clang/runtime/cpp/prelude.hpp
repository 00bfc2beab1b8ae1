// Comes before the clauses, as a precompiled header: the standard library, and the making of inputs from a tape.

// Subscripts are checked, and a vector tells `__sanitizer_annotate_contiguous_container` where its elements end.
#define _GLIBCXX_ASSERTIONS 1
#define _GLIBCXX_SANITIZE_STD_ALLOCATOR 1
#define _GLIBCXX_SANITIZE_VECTOR 1

// The engine takes no variable arguments, and nobody reads the message.
#include <bits/functexcept.h>
#define __throw_out_of_range_fmt(...) __throw_out_of_range("")

// Vectors of integers are compared with `memcmp`, of which only equality is asked. Whole elements make far smaller
// formulas than their bytes. Every one is read, as `memcmp` may.
#include <bits/stl_algobase.h>
#define COMPARE_WHOLE(T)                                                                                               \
  template <> constexpr int std::__memcmp(const T *left, const T *right, size_t count) {                               \
    bool differs = false;                                                                                              \
    for (size_t at = 0; at < count; at++) differs |= left[at] != right[at];                                            \
    return differs;                                                                                                    \
  }
COMPARE_WHOLE(int)
COMPARE_WHOLE(unsigned)
COMPARE_WHOLE(long)
COMPARE_WHOLE(unsigned long)
COMPARE_WHOLE(long long)
#undef COMPARE_WHOLE

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cassert>
#include <cctype>
#include <cfloat>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <forward_list>
#include <functional>
#include <iterator>
#include <limits>
#include <list>
#include <map>
#include <math.h>
#include <memory>
#include <numbers>
#include <numeric>
#include <optional>
#include <queue>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <stack>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#if !defined(__GLIBCXX__) || !_GLIBCXX_USE_CXX11_ABI
#error "clang must use libstdc++, with its C++11 ABI"
#endif

// The engine knows `pow` only roughly. Of integers it is exact whenever a double can hold the result.
namespace std {
template <class Base, class Exponent>
  requires is_integral_v<Base> && is_integral_v<Exponent>
double pow(Base base, Exponent exponent) {
  constexpr long digits = numeric_limits<double>::digits, exact = 1L << digits;
  auto fits = [](__int128 value) { return (-exact <= value) & (value <= exact); };
  bool is_exact = (exponent >= 0) & (exponent <= digits) & fits(base);
  long power = 1;
  for (long left = exponent; is_exact && left > 0; left--)
    is_exact = !__builtin_mul_overflow(power, long(base), &power) & fits(power);
  return is_exact ? power : __builtin_pow(base, exponent);
}
} // namespace std

using namespace std;
constexpr double EPSILON = 1e-9;

extern "C" {
void __surety_assume(bool);
// Makes a heap object this long.
void __surety_resize(void *, size_t);
// Ends the evaluation of a clause whose bare index has left its range.
[[noreturn]] void __surety_outside();
}

namespace __surety {

// A tape has one word for each scalar. A container is its count and then that many elements; a vector or a string has
// its length between the two, which for the engine may be any number up to the count.
using Word = unsigned long long;
using Tape = const Word *;

// The text of a type's layout, which `layout.rs` reads.
struct Text {
  char bytes[120];
  int length;
};

constexpr Text operator+(Text text, const Text &more) {
  for (int at = 0; at < more.length; at++) text.bytes[text.length++] = more.bytes[at];
  return text;
}

constexpr Text letter(char only) { return {{only}, 1}; }
constexpr Text number(size_t n) { return (n < 10 ? Text{} : number(n / 10)) + letter('0' + n % 10); }

template <class T, class = void> struct Input {
  static constexpr Text layout = letter('?');
  static T make(Tape &);
};

template <class T> using InputOf = Input<remove_cv_t<T>>;

template <class T> struct Input<T, enable_if_t<is_arithmetic_v<T> && sizeof(T) <= sizeof(Word)>> {
  static constexpr char sort = is_floating_point_v<T> ? 'f' : is_signed_v<T> ? 'i' : 'u';
  static constexpr Text layout = is_same_v<T, bool>   ? letter('b')
                                 : is_same_v<T, char> ? letter('c')
                                                      : letter(sort) + number(sizeof(T));
  static T make(Tape &tape) {
    T value;
    __builtin_memcpy(&value, tape++, sizeof value);
    return value;
  }
};

// It lies on the heap in exactly as many bytes as it needs, so that a read past its end is seen. Nothing assigns to it.
template <> struct Input<string> {
  static constexpr Text layout = letter('s');
  static string make(Tape &tape) {
    size_t count = *tape++, length = *tape++;
    char *bytes = static_cast<char *>(operator new(count + 1));
    for (size_t at = 0; at < count; at++) {
      char given = Input<char>::make(tape), end = 0;
      bytes[at] = at < length ? given : end;
    }
    bytes[count] = 0;
    __surety_resize(bytes, length + 1);
    struct { char *bytes; size_t length, capacity; } parts = {bytes, length, length};
    string made;
    __builtin_memcpy(static_cast<void *>(&made), &parts, sizeof parts);
    return made;
  }
};

template <class T> struct Input<vector<T>> {
  static constexpr Text layout = letter('v') + InputOf<T>::layout;
  struct Opened : vector<T> {
    Opened(T *start, T *end) {
      this->_M_impl._M_start = start;
      this->_M_impl._M_finish = this->_M_impl._M_end_of_storage = end;
    }
  };
  static vector<T> make(Tape &tape) {
    size_t count = *tape++, length = *tape++;
    if (count == 0) return {};
    T *start = static_cast<T *>(operator new(count * sizeof(T)));
    for (size_t at = 0; at < count; at++) new (start + at) T(InputOf<T>::make(tape));
    __surety_resize(start, length * sizeof(T));
    return Opened(start, start + length);
  }
};

template <class Container> struct Sequence {
  using Element = InputOf<typename Container::value_type>;
  static constexpr Text layout = letter('l') + Element::layout;
  static Container make(Tape &tape) {
    Container made;
    for (size_t left = *tape++; left > 0; left--) made.push_back(Element::make(tape));
    return made;
  }
};

template <class T> struct Input<deque<T>> : Sequence<deque<T>> {};
template <class T> struct Input<list<T>> : Sequence<list<T>> {};

// Setting a bit through the vector's own reference would branch on it.
template <> struct Input<vector<bool>> {
  static constexpr Text layout = letter('l') + letter('b');
  template <class Bits = vector<bool>> static Bits make(Tape &tape) {
    Bits made(*tape++);
    constexpr size_t width = 8 * sizeof(_Bit_type);
    for (size_t at = 0; at < made.size(); at++) made.begin()._M_p[at / width] |= (*tape++ & 1) << at % width;
    return made;
  }
};

// Elements come in the container's order, so each value has one tape and making it takes one path.
template <class Container, bool is_unique> struct Sorted {
  using Element = InputOf<typename Container::value_type>;
  static constexpr Text layout = letter('l') + Element::layout;
  static Container make(Tape &tape) {
    Container made;
    auto last = made.end();
    for (size_t left = *tape++; left > 0; left--) {
      auto next = Element::make(tape);
      auto precedes = made.value_comp();
      if (last != made.end()) __surety_assume(is_unique ? precedes(*last, next) : !precedes(next, *last));
      last = made.emplace_hint(made.end(), std::move(next));
    }
    return made;
  }
};

template <class K, class C> struct Input<set<K, C>> : Sorted<set<K, C>, true> {};
template <class K, class C> struct Input<multiset<K, C>> : Sorted<multiset<K, C>, false> {};
template <class K, class V, class C> struct Input<map<K, V, C>> : Sorted<map<K, V, C>, true> {};
template <class K, class V, class C> struct Input<multimap<K, V, C>> : Sorted<multimap<K, V, C>, false> {};

// Elements come in any order, and so every order of iteration is covered.
template <class Container> struct Hashed {
  using Element = InputOf<typename Container::value_type>;
  static constexpr Text layout = letter('l') + Element::layout;
  static Container make(Tape &tape) {
    Container made;
    for (size_t left = *tape++; left > 0; left--) __surety_assume(made.insert(Element::make(tape)).second);
    return made;
  }
};

template <class K> struct Input<unordered_set<K>> : Hashed<unordered_set<K>> {};
template <class K, class V> struct Input<unordered_map<K, V>> : Hashed<unordered_map<K, V>> {};

// The parts of a braced list are evaluated in order.
template <class Whole, class... Parts> struct Product {
  static constexpr Text layout = (letter('(') + ... + InputOf<Parts>::layout) + letter(')');
  static Whole make(Tape &tape) { return Whole{InputOf<Parts>::make(tape)...}; }
};

template <class A, class B> struct Input<pair<A, B>> : Product<pair<A, B>, A, B> {};
template <class... Parts> struct Input<tuple<Parts...>> : Product<tuple<Parts...>, Parts...> {};

template <class T, size_t N> struct Input<array<T, N>> {
  static constexpr Text layout = letter('a') + number(N) + InputOf<T>::layout;
  static array<T, N> make(Tape &tape) {
    array<T, N> made;
    for (T &element : made) new (&element) T(InputOf<T>::make(tape));
    return made;
  }
};

template <class T> struct Input<optional<T>> {
  static constexpr Text layout = letter('o') + InputOf<T>::layout;
  static optional<T> make(Tape &tape) {
    if (*tape++ == 0) return nullopt;
    return InputOf<T>::make(tape);
  }
};

template <class T> using Plain = remove_cv_t<remove_reference_t<T>>;

constexpr bool can_make(const Text &layout) {
  for (char letter : layout.bytes)
    if (letter == '?') return false;
  return true;
}

// The value does not start its allocation, which tells the header of a list from a node.
template <class T> void *make(Tape tape) {
  if constexpr (can_make(Input<T>::layout)) {
    struct Padded { Word padding; T value; };
    return &(new Padded{0, Input<T>::make(tape)})->value;
  }
  return nullptr;
}

template <class T> bool truth(const T &value) {
  static_assert(!is_function_v<T> && !requires { &T::operator(); }, "the clause is a function that is never called");
  return static_cast<bool>(value);
}

// Bare indices.

// Whether a subscript with a bare index has been evaluated.
inline bool has_subscripted;

template <class C> constexpr bool is_keyed = requires { typename C::mapped_type; };

template <class C, class I> bool has(const C &container, const I &index) {
  if constexpr (is_keyed<C>) return container.find(index) != container.end();
  else return static_cast<size_t>(index) < std::size(container);
}

template <class C, class I> void keep_within(const C &container, const I &index) {
  if (!has(container, index)) __surety_outside();
  has_subscripted = true;
}

template <class C, class I> decltype(auto) element(C &&container, const I &index) {
  keep_within(container, index);
  if constexpr (is_keyed<Plain<C>>) return container.at(index);
  else return container[index];
}

} // namespace __surety
