//~ safe 13
#include "inputs.h"

static int is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

static int day_number(int year, int month, int day) {
  year -= month < 3;
  return 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
}

int main(void) {
  static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  int year = between(1, 9999), month = between(1, 12);
  int last = lengths[month - 1] + (month == 2 && is_leap(year));
  assert(day_number(year, month, last) + 1 == day_number(year + month / 12, month % 12 + 1, 1));
}
