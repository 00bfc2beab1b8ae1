// Comes after `../prelude.h` and before a C++ program. Macros do here what the rewriting of tokens does for C.

#define _GLIBCXX_ASSERTIONS 1

// The engine takes no variable arguments.
#include <bits/functexcept.h>
#define __throw_out_of_range_fmt(...) __throw_out_of_range("")

#define __CPROVER_assume(...) __surety_restrict(static_cast<bool>(__VA_ARGS__))
#define __CPROVER_assert(holds, message) __surety_assert(static_cast<bool>(holds), message)

// These would take a check away.
#define nodebug __surety_ignored
#define __nodebug__ __surety_ignored
#define no_sanitize(...) __surety_ignored
#define __no_sanitize__(...) __surety_ignored
#define disable_sanitizer_instrumentation __surety_ignored
#define __disable_sanitizer_instrumentation__ __surety_ignored
#define __builtin_memcpy __surety_copy
#define __builtin_abs __surety_model_abs
#define __builtin_labs __surety_model_labs
#define __builtin_llabs __surety_model_llabs
