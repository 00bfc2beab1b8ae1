/* Runs one side of a pair natively. The C code is linked into this program, where the sanitizers can watch it, and the
   driver is a dynamic library. The arguments are those of Rust's loader: library, symbol, tape, report and seconds. */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

typedef void Replay(void *harness, const char *tape, const char *report);
typedef void Seam(unsigned number, void *result, void **arguments);

static Seam *seam;

void __surety_seam(unsigned number, void *result, void **arguments) { seam(number, result, arguments); }

int main(int count, char **arguments) {
  if (count < 6) return 1;
  /* AddressSanitizer reserves too much for a limit on address space, and is given a limit of its own. */
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  alarm(atoi(arguments[5]));
  void *library = dlopen(arguments[1], RTLD_LAZY);
  void *harness = library ? dlsym(library, arguments[2]) : NULL;
  Replay *replay = harness ? (Replay *)dlsym(library, "__surety_replay") : NULL;
  if (!replay) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  seam = (Seam *)dlsym(library, "__surety_seam");
  replay(harness, "", arguments[4]);
}
