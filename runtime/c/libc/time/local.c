/* Local time, in the zone that TZ chooses. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "libc/time/zone.h"
#include "system/lock.h"

#define SYSTEM_ZONE "/etc/localtime"
#define ZONE_FOLDER "/usr/share/zoneinfo"
/* How mktime looks for a nearby period with the kind of time that its caller insists on. */
enum { SEARCH_STEP = 7 * DAY, SEARCH_STEPS = 400 };

char *tzname[2] = {"UTC", "UTC"};
long timezone;
int daylight;

static struct zone zone;
static char *zone_setting; /* what `zone` was made from */

static bool load_named(const char *name) {
    if (*name == '/')
        return __zone_load(&zone, name);
    const char *folder = getenv("TZDIR");
    folder = folder && *folder ? folder : ZONE_FOLDER;
    char path[PATH_MAX];
    if (strlen(folder) + 1 + strlen(name) >= sizeof path)
        return false;
    strcpy(stpcpy(stpcpy(path, folder), "/"), name);
    return __zone_load(&zone, path);
}

/* A setting that means nothing gives UTC. */
static void load(const char *setting) {
    free(zone.file);
    zone.file = NULL;
    setting += *setting == ':';
    if (!*setting || !load_named(setting)) {
        zone = (struct zone){.has_rule = true};
        if (!__rule_parse(&zone.rule, setting))
            zone.rule = (struct rule){.standard.name = "UTC"};
    }
    struct period standard = zone.has_rule ? zone.rule.standard : __zone_period(&zone, INT64_MAX);
    daylight = zone.has_rule && zone.rule.summer.name;
    timezone = -standard.offset;
    tzname[0] = (char *)standard.name;
    tzname[1] = (char *)(daylight ? zone.rule.summer.name : standard.name);
}

/* Takes the lock, and brings the zone up to date with the environment. */
static void lock_zone(void) {
    const char *setting = getenv("TZ");
    setting = setting ? setting : SYSTEM_ZONE;
    __lock(ZONE_LOCK);
    if (zone_setting && strcmp(zone_setting, setting) == 0)
        return;
    int saved_errno = errno;
    free(zone_setting);
    zone_setting = strdup(setting);
    load(setting);
    errno = saved_errno;
}

void tzset(void) {
    lock_zone();
    __unlock(ZONE_LOCK);
}

struct tm *localtime_r(const time_t *seconds, struct tm *fields) {
    lock_zone();
    struct period period = __zone_period(&zone, *seconds);
    int leaps = __zone_leap_seconds(&zone, *seconds);
    bool is_leap = leaps > 0 && leaps > __zone_leap_seconds(&zone, *seconds - 1);
    __unlock(ZONE_LOCK);
    if (!__tm_from_seconds(fields, *seconds - leaps, period.offset, period.summer, period.name))
        return NULL;
    fields->tm_sec += is_leap;
    return fields;
}

struct tm *localtime(const time_t *seconds) {
    static struct tm fields;
    return localtime_r(seconds, &fields);
}

/* From a count without leap seconds to the zone's. */
static int64_t with_leaps(int64_t seconds) {
    return seconds + __zone_leap_seconds(&zone, seconds + __zone_leap_seconds(&zone, seconds - 1));
}

static bool holds_at(struct period period, int64_t local) {
    return __zone_period(&zone, with_leaps(local - period.offset)).offset == period.offset;
}

/* The offset by which to read a local time. Around a change of clocks the earlier one wins: a time that
   happens twice is the first, and one that is skipped moves forward. */
static int offset_for(int64_t local, int summer) {
    struct period before = __zone_period(&zone, local - DAY), after = __zone_period(&zone, local + DAY);
    bool before_holds = holds_at(before, local), after_holds = holds_at(after, local);
    bool after_fits_better = summer >= 0 && before.summer != (summer > 0) && after.summer == (summer > 0);
    struct period chosen = after_holds && (!before_holds || after_fits_better) ? after : before;
    if (summer < 0 || chosen.summer == (summer > 0))
        return chosen.offset;
    for (int64_t step = 1; step <= SEARCH_STEPS; step++) {
        for (int direction = -1; direction <= 1; direction += 2) {
            struct period nearby = __zone_period(&zone, local + direction * step * SEARCH_STEP);
            if (nearby.summer == (summer > 0))
                return nearby.offset;
        }
    }
    return chosen.offset + (summer ? HOUR : -HOUR);
}

time_t mktime(struct tm *fields) {
    int64_t local = __tm_to_seconds(fields);
    lock_zone();
    /* A minute may have a second 60, so leap seconds are counted up to its start. */
    int64_t minute = local - offset_for(local, fields->tm_isdst) - fields->tm_sec;
    time_t seconds = with_leaps(minute) + fields->tm_sec;
    __unlock(ZONE_LOCK);
    return localtime_r(&seconds, fields) ? seconds : -1;
}

char *ctime_r(const time_t *seconds, char *text) {
    struct tm fields;
    return localtime_r(seconds, &fields) ? asctime_r(&fields, text) : NULL;
}

char *ctime(const time_t *seconds) {
    struct tm fields;
    return localtime_r(seconds, &fields) ? asctime(&fields) : NULL;
}
