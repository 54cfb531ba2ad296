/* TZif files of version 2 and later. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libc/time/zone.h"

enum { MAX_FILE_SIZE = 1 << 20, VERSION_AT = 4, COUNTS_AT = 20, HEADER_SIZE = 44 };
enum { OLD_MOMENT_SIZE = 4, MOMENT_SIZE = 8, CORRECTION_SIZE = 4 };
enum { PERIOD_SUMMER_AT = 4, PERIOD_NAME_AT = 5, PERIOD_SIZE = 6 };
/* The counts in a header, in their order. */
enum count { UTC_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, MOMENTS, PERIODS, NAME_BYTES };

static uint64_t big_endian(const unsigned char *bytes, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static uint64_t count_of(const unsigned char *header, enum count which) {
    return big_endian(header + COUNTS_AT + 4 * which, 4);
}

/* The end of the block that starts at `header`, or null if it is no block or runs past `end`. */
static unsigned char *skip_block(unsigned char *header, const unsigned char *end, int moment_size) {
    if (end - header < HEADER_SIZE || memcmp(header, "TZif", VERSION_AT) != 0 || header[VERSION_AT] < '2')
        return NULL;
    uint64_t size = HEADER_SIZE + count_of(header, MOMENTS) * (moment_size + 1) +
                    count_of(header, PERIODS) * PERIOD_SIZE + count_of(header, NAME_BYTES) +
                    count_of(header, LEAP_SECONDS) * (moment_size + CORRECTION_SIZE) +
                    count_of(header, STANDARD_FLAGS) + count_of(header, UTC_FLAGS);
    return size <= (uint64_t)(end - header) ? header + size : NULL;
}

/* A null byte follows the file, so no name runs out of it. */
static bool parse(struct zone *zone, unsigned char *file, unsigned char *end) {
    unsigned char *header = skip_block(file, end, OLD_MOMENT_SIZE);
    unsigned char *footer = header ? skip_block(header, end, MOMENT_SIZE) : NULL;
    if (!footer)
        return false;
    uint32_t period_count = count_of(header, PERIODS);
    zone->moment_count = count_of(header, MOMENTS);
    zone->moments = header + HEADER_SIZE;
    zone->choices = zone->moments + zone->moment_count * MOMENT_SIZE;
    zone->periods = zone->choices + zone->moment_count;
    zone->names = (const char *)zone->periods + period_count * PERIOD_SIZE;
    zone->leaps = (const unsigned char *)zone->names + count_of(header, NAME_BYTES);
    zone->leap_count = count_of(header, LEAP_SECONDS);
    for (uint32_t i = 0; i < zone->moment_count; i++)
        if (zone->choices[i] >= period_count)
            return false;
    for (uint32_t i = 0; i < period_count; i++)
        if (zone->periods[i * PERIOD_SIZE + PERIOD_NAME_AT] >= count_of(header, NAME_BYTES))
            return false;
    zone->has_rule = *footer == '\n' && __rule_parse(&zone->rule, (char *)footer + 1);
    return period_count > 0;
}

bool __zone_load(struct zone *zone, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    size_t size = fstat(descriptor, &status) == 0 && status.st_size <= MAX_FILE_SIZE ? status.st_size : 0;
    unsigned char *file = calloc(1, size + 1);
    bool loaded = file && read(descriptor, file, size) == (ssize_t)size && parse(zone, file, file + size);
    close(descriptor);
    if (!loaded)
        free(file);
    zone->file = loaded ? file : NULL;
    return loaded;
}

struct period __zone_period(const struct zone *zone, int64_t seconds) {
    uint32_t passed = 0;
    for (uint32_t high = zone->moment_count; passed < high;) {
        uint32_t middle = (passed + high) / 2;
        if ((int64_t)big_endian(zone->moments + middle * MOMENT_SIZE, MOMENT_SIZE) <= seconds)
            passed = middle + 1;
        else
            high = middle;
    }
    if (passed == zone->moment_count && zone->has_rule)
        return __rule_period(&zone->rule, seconds);
    const unsigned char *period = zone->periods + (passed ? zone->choices[passed - 1] : 0) * PERIOD_SIZE;
    const char *name = zone->names + period[PERIOD_NAME_AT];
    return (struct period){big_endian(period, 4), period[PERIOD_SUMMER_AT], __zone_name(name, strlen(name))};
}

int __zone_leap_seconds(const struct zone *zone, int64_t seconds) {
    for (uint32_t passed = zone->leap_count; passed > 0; passed--) {
        const unsigned char *leap = zone->leaps + (passed - 1) * (MOMENT_SIZE + CORRECTION_SIZE);
        if ((int64_t)big_endian(leap, MOMENT_SIZE) <= seconds)
            return big_endian(leap + MOMENT_SIZE, CORRECTION_SIZE);
    }
    return 0;
}
