/* Between seconds and dates, in UTC. */
#include <errno.h>
#include <limits.h>

#include "libc/time/calendar.h"

enum { EPOCH_YEAR = 1970, DAYS_IN_400_YEARS = 400 * 365 + 97 };

const char __weekday_names[7][NAME_SIZE] = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
};
const char __month_names[12][NAME_SIZE] = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December",
};

static int64_t leap_years_before(int64_t year) {
    return floor_divide(year - 1, 4) - floor_divide(year - 1, 100) + floor_divide(year - 1, 400);
}

static int days_before_month(int month, bool leap) {
    static const short days[12] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    return days[month] + (leap && month > 1);
}

int64_t __first_day(int64_t year, int64_t month) {
    year += floor_divide(month, 12);
    return (year - EPOCH_YEAR) * 365 + leap_years_before(year) - leap_years_before(EPOCH_YEAR) +
           days_before_month(floor_remainder(month, 12), is_leap_year(year));
}

/* Years of the average length give an estimate that is off by one at most. */
int64_t __year_of_day(int64_t day) {
    int64_t year = EPOCH_YEAR + floor_divide(day * 400, DAYS_IN_400_YEARS);
    return year - (day < __first_day(year, 0)) + (day >= __first_day(year + 1, 0));
}

int64_t __tm_to_seconds(const struct tm *fields) {
    int64_t day = __first_day((int64_t)fields->tm_year + TM_FIRST_YEAR, fields->tm_mon) + fields->tm_mday - 1;
    return day * DAY + (int64_t)fields->tm_hour * HOUR + (int64_t)fields->tm_min * MINUTE + fields->tm_sec;
}

struct tm *__tm_from_seconds(struct tm *fields, int64_t seconds, int offset, bool summer, const char *name) {
    int64_t local = (int64_t)(seconds % DAY) + offset;
    int64_t day = seconds / DAY + floor_divide(local, DAY), year = __year_of_day(day);
    if (year - TM_FIRST_YEAR < INT_MIN || year - TM_FIRST_YEAR > INT_MAX) {
        errno = EOVERFLOW;
        return NULL;
    }
    int second = floor_remainder(local, DAY), day_of_year = day - __first_day(year, 0), month = 11;
    bool leap = is_leap_year(year);
    while (day_of_year < days_before_month(month, leap))
        month--;
    *fields = (struct tm){
        .tm_sec = second % MINUTE,
        .tm_min = second % HOUR / MINUTE,
        .tm_hour = second / HOUR,
        .tm_mday = day_of_year - days_before_month(month, leap) + 1,
        .tm_mon = month,
        .tm_year = year - TM_FIRST_YEAR,
        .tm_wday = weekday_of(day),
        .tm_yday = day_of_year,
        .tm_isdst = summer,
        .tm_gmtoff = offset,
        .tm_zone = name,
    };
    return fields;
}

struct tm *gmtime_r(const time_t *seconds, struct tm *fields) {
    return __tm_from_seconds(fields, *seconds, 0, false, "GMT");
}

struct tm *gmtime(const time_t *seconds) {
    static struct tm fields;
    return gmtime_r(seconds, &fields);
}

time_t timegm(struct tm *fields) {
    time_t seconds = __tm_to_seconds(fields);
    return gmtime_r(&seconds, fields) ? seconds : -1;
}

double difftime(time_t end, time_t start) {
    return end >= start ? (double)((uint64_t)end - start) : -(double)((uint64_t)start - end);
}
