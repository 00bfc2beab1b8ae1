//~ PROVEN
int find(const int *a, int n, int key) {
  int found = -1;
  for (int i = 0; i < n; i++)
    __CPROVER_assigns(i, found)
    __CPROVER_loop_invariant(0 <= i && i <= n && found == -1)
    __CPROVER_decreases(n - i)
  {
    if (a[i] < 0) continue;
    if (a[i] == 0) return -1;
    if (a[i] == 1) goto out;
    if (a[i] == key) { found = i; break; }
  }
out:
  return found;
}
int main(void) { int a[1000], key, at = find(a, 1000, key); assert(at == -1 || a[at] == key); }
