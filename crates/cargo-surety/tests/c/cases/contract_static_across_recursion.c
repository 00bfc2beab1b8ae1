//~ NOT-PROVEN
// The contract does not say that the inner call changes the variable.
int f(int n) __CPROVER_requires(n >= 0) __CPROVER_ensures(n == 0 || __CPROVER_return_value == n)
{ static int last; last = n; if (n > 0) f(n - 1); return last; }
