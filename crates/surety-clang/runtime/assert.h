/* Takes the place of the system's, so that execution goes on after an assertion fails. */

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#elif defined __cplusplus
/* It may be in a constant expression. */
#define assert(...) (static_cast<bool>(__VA_ARGS__) ? void() : __surety_assert(false, "`" #__VA_ARGS__ "` is false"))
#else
#define assert(...) __surety_assert((__VA_ARGS__), "`" #__VA_ARGS__ "` is false")
#endif

#if !defined __cplusplus && __STDC_VERSION__ < 202311L && !defined static_assert
#define static_assert _Static_assert
#endif
