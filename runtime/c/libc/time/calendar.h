/* The proleptic Gregorian calendar, counted in days and seconds from the start of 1970. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, TM_FIRST_YEAR = 1900 };

enum { NAME_SIZE = sizeof "Wednesday" };
extern const char __weekday_names[7][NAME_SIZE], __month_names[12][NAME_SIZE];

static inline int64_t floor_divide(int64_t dividend, int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0);
}

static inline int64_t floor_remainder(int64_t dividend, int64_t divisor) {
    return dividend - floor_divide(dividend, divisor) * divisor;
}

static inline bool is_leap_year(int64_t year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* Sunday is zero, and 1970 began on a Thursday. */
static inline int weekday_of(int64_t day) {
    return floor_remainder(day + 4, 7);
}

/* The first day of a month. January is zero, and months outside the year are allowed. */
int64_t __first_day(int64_t year, int64_t month);
int64_t __year_of_day(int64_t day);

/* Reads the fields, which may be out of their ranges, as UTC. */
int64_t __tm_to_seconds(const struct tm *fields);
/* Sets the fields for a place `offset` seconds east of UTC, or fails with EOVERFLOW and leaves them alone. */
struct tm *__tm_from_seconds(struct tm *fields, int64_t seconds, int offset, bool summer, const char *name);
