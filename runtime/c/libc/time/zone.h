/* Time zones: the rules that TZ spells out, and the TZif files (RFC 8536) that it names. */
#pragma once
#include "libc/time/calendar.h"

/* How clocks are set for a stretch of time. */
struct period {
    int offset; /* seconds east of UTC */
    bool summer;
    const char *name; /* lives for ever, because tm_zone points to it */
};

/* The moment in each year at which clocks change, by the local clock before the change. */
struct change {
    char form; /* 'M': a weekday of a month; 'J': a day from 1, without leap days; else a day from 0 */
    int month, week, day, second;
};

struct rule {
    struct period standard, summer; /* summer.name is null if there is no summer time */
    struct change start, end;
};

struct zone {
    unsigned char *file;                              /* null if there is only a rule */
    const unsigned char *moments, *choices, *periods; /* the file's tables */
    const char *names;
    const unsigned char *leaps;
    uint32_t moment_count, leap_count;
    bool has_rule; /* it holds from the last moment on */
    struct rule rule;
};

/* A lasting copy of a zone's abbreviation. The caller holds the zone's lock. */
const char *__zone_name(const char *name, size_t length);

bool __rule_parse(struct rule *rule, const char *text);
struct period __rule_period(const struct rule *rule, int64_t seconds);

bool __zone_load(struct zone *zone, const char *path);
struct period __zone_period(const struct zone *zone, int64_t seconds);

/* How many leap seconds the count `seconds` includes. Only zones such as right/UTC have any. */
int __zone_leap_seconds(const struct zone *zone, int64_t seconds);
