// The main program of a replay. It reads lines of two kinds:
//
//   input VARIABLE COUNT WORD...   makes a variable from a tape
//   clause NUMBER I J K            evaluates a clause in a process of its own, and prints what became of it

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <sys/wait.h>
#include <unistd.h>

using Word = unsigned long long;

enum Status { FAILS = 80, HOLDS, OUTSIDE, UNDEFINED, INVALID };
constexpr unsigned SECONDS_PER_CLAUSE = 10;

extern "C" {
extern void (*const __surety_makers[])(const Word *);
extern int (*const __surety_clauses[])(int, int, int);

__attribute__((weak)) void *__asan_region_is_poisoned(const void *, size_t);
__attribute__((weak)) void __sanitizer_annotate_contiguous_container(void *, void *, void *, void *) {}

[[noreturn]] void __surety_fail(const char *kind, const char *) { _exit(strcmp(kind, "outside") ? UNDEFINED : OUTSIDE); }

void __surety_assume(bool holds) {
  if (!holds) _exit(INVALID);
}

// A length is its count here.
void __surety_resize(void *, size_t) {}

void __surety_guard_step(const char *from, const char *to, long step) {
  bool is_far = step >= 1L << 28 || step <= -(1L << 28);
  const char *low = from < to ? from : to, *high = from < to ? to : from;
  if (is_far || (step != 0 && !from) || (__asan_region_is_poisoned && __asan_region_is_poisoned(low, high - low)))
    _exit(UNDEFINED);
}

void __surety_guard_list_element(const void *) {}
}

static const char *evaluate(int clause, int i, int j, int k) {
  if (fork() == 0) {
    alarm(SECONDS_PER_CLAUSE);
    _exit(__surety_clauses[clause](i, j, k) ? HOLDS : FAILS);
  }
  int status = 0;
  wait(&status);
  if (WIFSIGNALED(status)) return WTERMSIG(status) == SIGALRM ? "stuck" : "undefined";
  switch (WEXITSTATUS(status)) {
  case HOLDS: return "holds";
  case FAILS: return "fails";
  case OUTSIDE: return "outside";
  case UNDEFINED: return "undefined";
  default: return "stuck";
  }
}

int main() {
  std::set_terminate([] { _exit(UNDEFINED); });
  int number, count, i, j, k;
  for (char word[8]; scanf("%7s %d", word, &number) == 2;) {
    if (strcmp(word, "input") == 0 && scanf("%d", &count) == 1) {
      Word *tape = new Word[count];
      for (int at = 0; at < count; at++) scanf("%llu", tape + at);
      __surety_makers[number](tape);
    } else if (scanf("%d %d %d", &i, &j, &k) == 3) {
      dprintf(STDOUT_FILENO, "%s\n", evaluate(number, i, j, k));
    }
  }
  _exit(0);
}
