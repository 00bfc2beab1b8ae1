// Functions whose callees are seams: one of the library, one defined here, and two that are only declared.
#include <stdint.h>
#include <stdlib.h>

struct catalog;
int32_t width_of(struct catalog *catalog, uint32_t id);
void report(const char *message, int code);
static uint64_t costly(uint64_t x) { abort(); }

int die(void) { return rand() & 7; }
int two_dice(void) { int first = rand(); return first ^ rand(); }
int dice_in_order(void) { int first = rand(); return first & ~rand(); }
int endless_dice(void) { while (rand() != 6) {} return 0; }

int64_t widths(uint32_t a, uint32_t b) { return (int64_t)width_of(0, a) + width_of(0, b); }
int32_t same_width(uint32_t a, uint32_t b) { return a == b ? width_of(0, a) ^ width_of(0, b) : 0; }
int32_t wrong_width(uint32_t a) { return width_of(0, a); }

uint64_t through_a_pointer(uint64_t x) { uint64_t (*callee)(uint64_t) = costly; return callee(x) + 1; }

void complain(int code) { if (code) report("bad", code); }
void other_complaint(int code) { if (code) report("bad", code); }
void fatal(int code) { report("bad", code); exit(2); }
void silently_fatal(int code) { report("bad", code); exit(2); }
