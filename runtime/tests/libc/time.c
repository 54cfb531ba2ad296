/* Calendars, time zones and strftime, on seeded moments. */
#define _GNU_SOURCE
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <wchar.h>

#include "seeded.h"

static char line[1000];

static void note_fields(const struct tm *fields) {
    strftime(line, sizeof line, "%F %T %j %w %z %Z", fields);
    sprintf(line + strlen(line), " %d %ld", fields->tm_isdst, fields->tm_gmtoff);
    note(line);
}

static void calendar(void) {
    for (int i = 0; i < 5000 * ROUNDS; i++) {
        time_t moment = (time_t)(next() % 200000000000) - 30000000000;
        struct tm fields = *gmtime(&moment);
        strftime(line, sizeof line,
                 "%a %A %b %B %c %C %d %D %e %F %g %G %h %H %I %j %k %l %m %M %n %p %P %r %R %S %t %T %u %U "
                 "%V %w %W %x %X %y %Y %z %Z %% %Ey %Od %-d %_m %^a %010Y %10A %0e %Q",
                 &fields);
        note(line), note(asctime(&fields));
        fields.tm_mon += (int)below(2000) - 1000, fields.tm_mday -= below(1000), fields.tm_sec = next() >> 40;
        sprintf(line, "%ld", (long)timegm(&fields)), note(line), note_fields(&fields);
    }
    report("calendar");
    time_t never = LONG_MAX, start = 0;
    wchar_t wide[16];
    printf("%d %zu %g\n", !gmtime(&never), strftime(line, 4, "%Y", gmtime(&start)), difftime(1, never));
    printf("%zu %ls\n", wcsftime(wide, COUNT(wide), L"%Y-%b", gmtime(&start)), wide);
}

/* Every conversion with every flag and modifier. The last moment is one that a program has filled in. */
static void styles(void) {
    static const char *const flags[] = {"", "-", "_", "0", "^", "#", "^#", "12", "_12", "#012", "E", "O", "^O"};
    setenv("TZ", "NST3:30NDT,M3.2.0,M11.1.0", 1);
    struct tm moments[] = {*localtime(&(time_t){1609646706}), {5, 4, 15, 3, 6, 125, .tm_isdst = 1}};
    for (size_t moment = 0; moment < COUNT(moments); moment++) {
        for (size_t i = 0; i < COUNT(flags); i++) {
            /* glibc gives the width of %z to its sign as well. */
            for (char letter = 'A'; letter <= (strchr(flags[i], '2') ? 'y' : 'z'); letter++) {
                char format[16];
                sprintf(format, "[%%%s%c]", flags[i], letter);
                strftime(line, sizeof line, format, &moments[moment]);
                fputs(line, stdout);
            }
            putchar('\n');
        }
    }
}

static void leap_second(void) {
    setenv("TZ", "right/Europe/Berlin", 1);
    tzset();
    for (time_t moment = 1483228824; moment < 1483228829; moment++) {
        struct tm fields = *localtime(&moment);
        strftime(line, sizeof line, "%F %T", &fields);
        printf("%s %ld\n", line, (long)mktime(&fields));
    }
}

static void zone(const char *name, time_t earliest) {
    setenv("TZ", name, 1);
    tzset();
    int wrong = 0;
    for (int i = 0; i < 3000 * ROUNDS; i++) {
        time_t moment = earliest + next() % 5000000000 / 1800 * 1800 - below(2);
        struct tm fields;
        note_fields(localtime_r(&moment, &fields)), note(ctime(&moment));
        struct tm again = fields;
        /* A zone that moves its standard time back repeats an hour that tm_isdst cannot tell apart. */
        wrong += mktime(&again) != moment && again.tm_gmtoff == fields.tm_gmtoff;
    }
    printf("%d wrong; ", wrong);
    report(name);
}

/* Hours around both changes of clocks, read as each kind of time. */
static void changes(void) {
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    printf("%s %s %ld %d\n", tzname[0], tzname[1], timezone, daylight);
    static const int days[][2] = {{0, 15}, {2, 28}, {6, 15}, {9, 31}};
    for (size_t day = 0; day < COUNT(days); day++) {
        for (int hour = 1; hour <= 3; hour++) {
            for (int summer = -1; summer <= 1; summer++) {
                struct tm fields = {0, 30, hour, days[day][1], days[day][0], 121, .tm_isdst = summer};
                /* Which of a repeated hour's two moments is meant is left open. */
                if (fields.tm_mon == 9 && hour == 2 && summer < 0)
                    continue;
                time_t moment = mktime(&fields);
                strftime(line, sizeof line, "%R %Z %s", &fields);
                printf("%ld %s\n", (long)moment, line);
            }
        }
    }
}

int main(void) {
    static const char *const rules[] = {
        "UTC0", "", "AAA-5:30", "<+1245>-12:45<+1345>,M9.5.0/2:45,M4.1.0/3:45", "AAA3BBB1,J60/-1,300/26",
    };
    static const char *const files[] = {
        "America/New_York", ":Europe/London", "Australia/Lord_Howe", "/usr/share/zoneinfo/Asia/Kolkata",
    };
    calendar();
    for (size_t i = 0; i < COUNT(rules); i++)
        zone(rules[i], 86400);
    /* Without these files glibc makes up a zone's name from the setting. */
    FILE *probe = fopen("/usr/share/zoneinfo/America/New_York", "r");
    for (size_t i = 0; probe && i < COUNT(files); i++)
        zone(files[i], -2000000000);
    if (fopen("/usr/share/zoneinfo/right/Europe/Berlin", "r"))
        leap_second();
    changes();
    styles();
}
