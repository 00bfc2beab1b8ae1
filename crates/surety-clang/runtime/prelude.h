/* Comes before every file: CBMC's built-in names, and the hooks through which a program speaks to the engine. */

typedef __SIZE_TYPE__ __CPROVER_size_t;
typedef __PTRDIFF_TYPE__ __CPROVER_ssize_t;
typedef _Bool __CPROVER_bool;

_Bool __CPROVER_r_ok(const void *, __CPROVER_size_t);
_Bool __CPROVER_w_ok(const void *, __CPROVER_size_t);
_Bool __CPROVER_rw_ok(const void *, __CPROVER_size_t);
_Bool __CPROVER_same_object(const void *, const void *);
_Bool __CPROVER_DYNAMIC_OBJECT(const void *);
_Bool __CPROVER_is_freeable(const void *);
_Bool __CPROVER_was_freed(const void *);
_Bool __CPROVER_pointer_equals(const void *, const void *);
_Bool __CPROVER_pointer_in_range(const void *, const void *, const void *);
_Bool __CPROVER_pointer_in_range_dfcc(const void *, const void *, const void *);
__CPROVER_size_t __CPROVER_OBJECT_SIZE(const void *);
__CPROVER_size_t __CPROVER_POINTER_OBJECT(const void *);
__CPROVER_ssize_t __CPROVER_POINTER_OFFSET(const void *);
void __CPROVER_havoc_object(void *);
void __CPROVER_havoc_slice(void *, __CPROVER_size_t);
/* It has no model, and is declared so that a contract which uses it is unsupported and not wrong. */
_Bool __CPROVER_obeys_contract(const void *, const void *);

/* Arbitrary values. A source is the number of a variable or a call, and zero for the runtime's own. */
unsigned long long __surety_input(int __source, int __bits);
void __surety_arbitrary(void *, __CPROVER_size_t, int __source, __CPROVER_size_t __likely_scalar_size);
/* The same, but no part of a witness. */
void __surety_forget(void *, __CPROVER_size_t);

void __surety_assume(_Bool);
/* The same for the program's own assumptions, which a clause may not make. */
void __surety_restrict(_Bool);
/* Reports a failure and goes on. Gives the condition. */
_Bool __surety_check(_Bool, const char *__kind, const char *__message);
void __surety_assert(_Bool, const char *__message);
_Noreturn void __surety_fail(const char *__kind, const char *__message);
_Noreturn void __surety_unsupported(const char *__what);
_Noreturn void __surety_exit(void);

void *__surety_allocate(__CPROVER_size_t, int __variable_source);
void __surety_free(void *);
__CPROVER_size_t __surety_object(const void *);
__CPROVER_ssize_t __surety_offset(const void *);
__CPROVER_size_t __surety_size(const void *);
_Bool __surety_is_live(const void *);
_Bool __surety_is_writable(const void *);
_Bool __surety_is_dynamic(const void *);
/* Whether the object was made under the innermost contract. */
_Bool __surety_is_new(const void *);
/* Whether a length has few enough values to try each. */
_Bool __surety_is_few(__CPROVER_size_t);
/* Whether the pointer is into a global that the function can name. */
_Bool __surety_reaches(void (*)(void), const void *);

/* These take the place of clang's built-in functions, which check nothing. */
void *__surety_copy(void *, const void *, __CPROVER_size_t);
int __surety_model_abs(int);
long __surety_model_labs(long);
long long __surety_model_llabs(long long);

/* Returns twice: with 2, to go on to `body` for an arbitrary `bound`, and then with whether that always holds. */
int __surety_forall(int __bits);
unsigned long long __surety_bound(void);
_Noreturn void __surety_body(_Bool);

enum __surety_region {
  __surety_loop,
  __surety_inferred_loop,
  __surety_function,
  __surety_call,
  __surety_clause,
  __surety_assumed_clause,
  __surety_past,
};
char __surety_open(enum __surety_region);
/* The argument is there for `__attribute__((cleanup))`. */
void __surety_close(void *);
/* Comes before a write. */
void __surety_write(const void *, __CPROVER_size_t, int __is_own_static);

enum __surety_extent { __surety_upto, __surety_from, __surety_whole };
/* Returns twice: with 1, to go on to `range`, and then with 0, having noted the range. */
int __surety_target(const char *__if_it_shrinks);
_Noreturn void __surety_range(const volatile void *, __CPROVER_size_t, enum __surety_extent);
void __surety_may_free(const void *);
void __surety_require_freeable(const void *, const char *__message);
void __surety_maybe_free(void *);

/* The steps of a proof by contract, which docs/verify.md explains. */
void __surety_forget_frame(void);
void __surety_forget_more(void);
_Bool __surety_varies(void);
void __surety_settle(void);
void __surety_infer(void);
void __surety_enter(void);
void __surety_compare_frames(void);
void __surety_finish(void);
_Noreturn void __surety_cut(int __is_endless);

/* What `__CPROVER_is_fresh` does: make an object, or test for one, at a call, as assumed, or on return. */
enum __surety_freshness { __surety_make, __surety_given, __surety_made, __surety_returned };
struct __surety_fresh {
  enum __surety_freshness __mode;
  void (*__checker)(void);
  int __count;
  const void *__pointers[16];
};
_Bool __surety_is_fresh(struct __surety_fresh *, void **, __CPROVER_size_t);
