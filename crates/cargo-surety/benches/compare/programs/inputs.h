/* The part of SV-COMP's dialect that both verifiers read. */
#include <assert.h>

#ifdef __cplusplus
extern "C" {
#endif
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
unsigned char __VERIFIER_nondet_uchar(void);
float __VERIFIER_nondet_float(void);
void __VERIFIER_assume(int);
#ifdef __cplusplus
}
#endif

#define any_int __VERIFIER_nondet_int
#define any_unsigned __VERIFIER_nondet_uint
#define any_byte __VERIFIER_nondet_uchar
#define any_float __VERIFIER_nondet_float
#define assume __VERIFIER_assume

static inline int between(int least, int most) {
  int value = any_int();
  assume(least <= value && value <= most);
  return value;
}
