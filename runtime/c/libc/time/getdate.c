/* getdate: reads a date by the first of the formats in the file that DATEMSK names, and completes it from
   now. */
#define _GNU_SOURCE
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "libc/time/calendar.h"

/* POSIX gives these numbers. */
enum { NO_VARIABLE = 1, CANNOT_OPEN, NO_STATUS, NOT_A_FILE, CANNOT_READ, NO_MEMORY, NO_MATCH, INVALID_DATE };
enum { UNSEEN = INT_MIN };

int getdate_err;

static int match_line_of(FILE *formats, const char *text, struct tm *tm) {
    char format[LINE_MAX];
    while (fgets(format, sizeof format, formats)) {
        *tm = (struct tm){UNSEEN, UNSEEN, UNSEEN, UNSEEN, UNSEEN, UNSEEN, UNSEEN, .tm_isdst = -1};
        const char *rest = strptime(text, format, tm);
        if (rest && !rest[strspn(rest, " \t\n")])
            return 0;
    }
    return ferror(formats) ? CANNOT_READ : NO_MATCH;
}

static int match(const char *text, struct tm *tm) {
    const char *path = getenv("DATEMSK");
    struct stat status;
    if (!path || !*path)
        return NO_VARIABLE;
    if (stat(path, &status) < 0)
        return NO_STATUS;
    if (!S_ISREG(status.st_mode))
        return NOT_A_FILE;
    FILE *formats = fopen(path, "re");
    if (!formats)
        return CANNOT_OPEN;
    int error = match_line_of(formats, text + strspn(text, " \t\n"), tm);
    fclose(formats);
    return error;
}

static void fill(int *field, int value) {
    if (*field == UNSEEN)
        *field = value;
}

/* What is left out means the next time that fits. */
static int complete(struct tm *tm, const struct tm *now) {
    bool has_time = tm->tm_hour != UNSEEN || tm->tm_min != UNSEEN || tm->tm_sec != UNSEEN;
    bool has_month = tm->tm_mon != UNSEEN;
    fill(&tm->tm_hour, has_time ? 0 : now->tm_hour);
    fill(&tm->tm_min, has_time ? 0 : now->tm_min);
    fill(&tm->tm_sec, has_time ? 0 : now->tm_sec);
    fill(&tm->tm_mon, now->tm_mon);
    fill(&tm->tm_year, now->tm_year + (tm->tm_mon < now->tm_mon));
    int64_t year = tm->tm_year + TM_FIRST_YEAR, first = __first_day(year, tm->tm_mon);
    if (tm->tm_mday == UNSEEN) {
        tm->tm_mday = has_month ? 1 : now->tm_mday;
        if (tm->tm_wday != UNSEEN)
            tm->tm_mday += floor_remainder(tm->tm_wday - weekday_of(first + tm->tm_mday - 1), 7);
        else if (!has_month)
            tm->tm_mday += tm->tm_hour < now->tm_hour;
    } else if (first + tm->tm_mday > __first_day(year, tm->tm_mon + 1)) {
        return INVALID_DATE;
    }
    return mktime(tm) == -1 ? INVALID_DATE : 0;
}

struct tm *getdate(const char *text) {
    static struct tm result;
    struct tm now;
    localtime_r(&(time_t){time(NULL)}, &now);
    int error = match(text, &result);
    if (!error && !(error = complete(&result, &now)))
        return &result;
    getdate_err = error;
    return NULL;
}
