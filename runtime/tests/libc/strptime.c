/* Reading dates: strptime and getdate. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void print(const struct tm *tm) {
    printf("%d-%d-%d %d:%d:%d, day %d and %d, %ld\n", tm->tm_year, tm->tm_mon, tm->tm_mday, tm->tm_hour, tm->tm_min,
           tm->tm_sec, tm->tm_wday, tm->tm_yday, tm->tm_gmtoff);
}

int main(void) {
    static const char *const cases[][2] = {
        {"%F %T", "2024-02-29 23:59:60 rest"}, {"%c", "thu FEB  1 01:02:03 1968"}, {"%A, %B %e", "Monday, June 9"},
        {"%D", "12/31/68"}, {"%x", "1/1/69"}, {"%y %C", "56 18"}, {"%C", "20"}, {"%Y%m%d%H%M", "202311050709"},
        {"%r", "12:00:01 am"}, {"%p %I", "PM 12"}, {"%l%p", " 3pm"}, {"%Y %j", "2024 366"}, {"%j", "60"},
        {"%Y %U %a", "2023 10 Tue"}, {"%Y %W %u", "2024 1 7"}, {"%w", "7"}, {"%s", "1700000000"}, {"%s", "x"},
        {"%z", "-0530"}, {"%z", " +02:45"}, {"%z", "+02"}, {"%z", "Z"}, {"%z", "+123"}, {"%z", "+0160"},
        {"%Z %H", "CET 4"}, {"%n%%%t%M", "  % 5"}, {"%d", "32"}, {"%d", "45"}, {"%m", "0"}, {"%H", ""}, {"a", "b"},
        {"%EY %Od", "1999 3"}, {"%-d %_m", "3 4"}, {"%G %V", "2020 53"}, {"%Q", "1"}, {"%", "1"}, {"%b", "Ju"},
    };
    setenv("TZ", "EST5", 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct tm tm = {.tm_mday = 1, .tm_year = 70};
        const char *rest = strptime(cases[i][1], cases[i][0], &tm);
        printf("'%s' as '%s' leaves '%s' ", cases[i][1], cases[i][0], rest ? rest : "(fails)\n");
        if (rest)
            print(&tm);
    }

    unsetenv("DATEMSK"), getdate(""), printf("%d\n", getdate_err);
    setenv("DATEMSK", ".", 1), getdate(""), printf("%d\n", getdate_err);
    FILE *formats = fopen("formats", "w");
    fputs("%F %H\n%B %e, %Y %R\n%a %B %Y %T\n", formats), fclose(formats), setenv("DATEMSK", "formats", 1);
    static const char *const dates[] = {" 2020-02-29 7 ", "March 3, 1999 1:02", "Fri May 2021 1:2:3", "2021-02-29 7", "never"};
    for (size_t i = 0; i < sizeof dates / sizeof *dates; i++) {
        struct tm *tm = getdate(dates[i]);
        tm ? print(tm) : (void)printf("%d\n", getdate_err);
    }
}
