/* POSIX time zone rules, such as "CET-1CEST,M3.5.0,M10.5.0/3". */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "libc/number/text.h"
#include "libc/time/zone.h"

enum { SHORTEST_NAME = 3, MAX_HOURS = 167, LAST_WEEK = 5, FIRST_OF_MARCH = 60 };
/* Further from 1970 than any date that struct tm can hold. */
#define MAX_SECONDS (INT64_C(1) << 60)

const char *__zone_name(const char *name, size_t length) {
    static struct known {
        struct known *next;
        char name[];
    } *names;
    for (struct known *known = names; known; known = known->next)
        if (strncmp(known->name, name, length) == 0 && known->name[length] == '\0')
            return known->name;
    struct known *added = calloc(1, sizeof *added + length + 1);
    if (!added)
        return "";
    added->next = names;
    names = added;
    return memcpy(added->name, name, length);
}

static bool read_name(struct text *text, const char **name) {
    bool quoted = text_accept(text, '<');
    const char *start = text->at;
    for (int c; c = text_peek(text), quoted ? isalnum(c) || c == '+' || c == '-' : isalpha(c);)
        text_advance(text);
    size_t length = text->at - start;
    if (length < SHORTEST_NAME || (quoted && !text_accept(text, '>')))
        return false;
    *name = __zone_name(start, length);
    return true;
}

static bool read_number(struct text *text, int least, int most, int *number) {
    const char *start = text->at;
    for (*number = 0; isdigit(text_peek(text)) && *number <= most; text_advance(text))
        *number = *number * 10 + digit_value(text_peek(text));
    return text->at > start && least <= *number && *number <= most;
}

/* [+-]hh[:mm[:ss]] */
static bool read_duration(struct text *text, int *duration) {
    bool negative = text_accept_sign(text);
    int hours, minutes = 0, seconds = 0;
    if (!read_number(text, 0, MAX_HOURS, &hours) ||
        (text_accept(text, ':') && !read_number(text, 0, 59, &minutes)) ||
        (text_accept(text, ':') && !read_number(text, 0, 59, &seconds)))
        return false;
    *duration = (negative ? -1 : 1) * (hours * HOUR + minutes * MINUTE + seconds);
    return true;
}

static bool read_date(struct text *text, struct change *change) {
    change->form = text_peek(text);
    if (text_accept(text, 'M'))
        return read_number(text, 1, 12, &change->month) && text_accept(text, '.') &&
               read_number(text, 1, LAST_WEEK, &change->week) && text_accept(text, '.') &&
               read_number(text, 0, 6, &change->day);
    return read_number(text, text_accept(text, 'J') ? 1 : 0, 365, &change->day);
}

static bool read_change(struct text *text, struct change *change) {
    change->second = 2 * HOUR;
    return text_accept(text, ',') && read_date(text, change) &&
           (!text_accept(text, '/') || read_duration(text, &change->second));
}

/* Offsets in a rule count westward. Summer time without dates follows the United States. */
bool __rule_parse(struct rule *rule, const char *start) {
    struct text text = {start, false};
    int west;
    *rule = (struct rule){.summer.summer = true};
    if (!read_name(&text, &rule->standard.name) || !read_duration(&text, &west))
        return false;
    rule->standard.offset = -west;
    if (!read_name(&text, &rule->summer.name))
        return true;
    rule->summer.offset = read_duration(&text, &west) ? -west : rule->standard.offset + HOUR;
    if (text_peek(&text) != ',')
        text.at = ",M3.2.0,M11.1.0";
    return read_change(&text, &rule->start) && read_change(&text, &rule->end);
}

static int64_t day_of_change(const struct change *change, int64_t year) {
    if (change->form == 'M') {
        int64_t first = __first_day(year, change->month - 1);
        int64_t day = first + floor_remainder(change->day - weekday_of(first), 7) + 7 * (change->week - 1);
        return day < __first_day(year, change->month) ? day : day - 7;
    }
    int skipped = change->form == 'J' && !(is_leap_year(year) && change->day >= FIRST_OF_MARCH);
    return __first_day(year, 0) + change->day - skipped;
}

struct period __rule_period(const struct rule *rule, int64_t seconds) {
    if (!rule->summer.name || seconds > MAX_SECONDS || seconds < -MAX_SECONDS)
        return rule->standard;
    int64_t year = __year_of_day(floor_divide(seconds + rule->standard.offset, DAY));
    int64_t start = day_of_change(&rule->start, year) * DAY + rule->start.second - rule->standard.offset;
    int64_t end = day_of_change(&rule->end, year) * DAY + rule->end.second - rule->summer.offset;
    /* South of the equator, summer spans the new year. */
    bool summer = start <= end ? start <= seconds && seconds < end : seconds < end || start <= seconds;
    return summer ? rule->summer : rule->standard;
}
