/* Reading dates from text: strptime, with the conversions that strftime has. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "libc/time/calendar.h"

enum { ABBREVIATED = 3, UNSEEN = -1, FIRST_YEAR_OF_1900S = 69 };

/* What only makes sense once the whole text is read. Each number starts as UNSEEN. */
struct reading {
    const char *text;
    struct tm *tm;
    int century, year_of_century, hour_of_12, half_of_day, week;
    bool week_starts_monday, has_date, has_month, has_day, has_weekday, has_day_of_year;
};

static void skip_spaces(struct reading *in) {
    while (isspace((unsigned char)*in->text))
        in->text++;
}

/* Takes digits, no more than `most` has, while the number could stay in its range. Stores it plus `bias`. */
static bool read_number(struct reading *in, int least, int most, int *result, int bias) {
    skip_spaces(in);
    if (!isdigit((unsigned char)*in->text))
        return false;
    int value = 0;
    for (int room = most; room && value * 10 <= most && isdigit((unsigned char)*in->text); room /= 10)
        value = value * 10 + *in->text++ - '0';
    if (value < least || value > most)
        return false;
    *result = value + bias;
    return true;
}

static bool skip_word(struct reading *in, const char *word, size_t length) {
    if (strncasecmp(in->text, word, length) != 0)
        return false;
    in->text += length;
    return true;
}

static bool read_name(struct reading *in, const char names[][NAME_SIZE], int count, int *result) {
    for (int i = 0; i < count; i++) {
        if (skip_word(in, names[i], strlen(names[i])) || skip_word(in, names[i], ABBREVIATED)) {
            *result = i;
            return true;
        }
    }
    return false;
}

static bool read_half_of_day(struct reading *in) {
    in->half_of_day = skip_word(in, "PM", 2);
    return in->half_of_day || skip_word(in, "AM", 2);
}

static bool read_seconds(struct reading *in) {
    const char *start = in->text;
    time_t seconds = 0;
    for (; isdigit((unsigned char)*in->text); in->text++)
        if (__builtin_mul_overflow(seconds, 10, &seconds) ||
            __builtin_add_overflow(seconds, *in->text - '0', &seconds))
            return false;
    return in->text > start && localtime_r(&seconds, in->tm);
}

static bool read_two_digits(struct reading *in, int *value) {
    if (!isdigit((unsigned char)in->text[0]) || !isdigit((unsigned char)in->text[1]))
        return false;
    return read_number(in, 0, 99, value, 0);
}

/* Z, +hh, +hhmm or +hh:mm. */
static bool read_offset(struct reading *in) {
    int hours = 0, minutes = 0;
    skip_spaces(in);
    char sign = *in->text++;
    if (sign != 'Z') {
        if ((sign != '+' && sign != '-') || !read_two_digits(in, &hours))
            return false;
        in->text += in->text[0] == ':' && isdigit((unsigned char)in->text[1]);
        if (isdigit((unsigned char)*in->text) && (!read_two_digits(in, &minutes) || minutes > 59))
            return false;
    }
    in->tm->tm_gmtoff = (sign == '-' ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return true;
}

static bool read_format(struct reading *in, const char *format);

static bool read_conversion(struct reading *in, char conversion) {
    struct tm *tm = in->tm;
    int unused;
    in->has_date |= conversion && strchr("bBhCdemyY", conversion);
    switch (conversion) {
    case 'a': case 'A': return in->has_weekday = read_name(in, __weekday_names, 7, &tm->tm_wday);
    case 'b': case 'B': case 'h': return in->has_month = read_name(in, __month_names, 12, &tm->tm_mon);
    case 'c': return read_format(in, "%a %b %e %T %Y");
    case 'C': return read_number(in, 0, 99, &in->century, 0);
    case 'd': case 'e': return in->has_day = read_number(in, 1, 31, &tm->tm_mday, 0);
    case 'D': case 'x': return read_format(in, "%m/%d/%y");
    case 'F': return read_format(in, "%Y-%m-%d");
    case 'g': return read_number(in, 0, 99, &unused, 0);
    case 'G': return read_number(in, 0, 9999, &unused, 0);
    case 'H': case 'k': in->hour_of_12 = UNSEEN; return read_number(in, 0, 23, &tm->tm_hour, 0);
    case 'I': case 'l': return read_number(in, 1, 12, &in->hour_of_12, 0);
    case 'j': return in->has_day_of_year = read_number(in, 1, 366, &tm->tm_yday, -1);
    case 'm': return in->has_month = read_number(in, 1, 12, &tm->tm_mon, -1);
    case 'M': return read_number(in, 0, 59, &tm->tm_min, 0);
    case 'n': case 't': skip_spaces(in); return true;
    case 'p': case 'P': return read_half_of_day(in);
    case 'r': return read_format(in, "%I:%M:%S %p");
    case 'R': return read_format(in, "%H:%M");
    case 's': return read_seconds(in);
    case 'S': return read_number(in, 0, 61, &tm->tm_sec, 0);
    case 'T': case 'X': return read_format(in, "%H:%M:%S");
    case 'u': case 'w':
        in->has_weekday = read_number(in, conversion == 'u', 6 + (conversion == 'u'), &tm->tm_wday, 0);
        tm->tm_wday %= 7;
        return in->has_weekday;
    case 'U': case 'W': in->week_starts_monday = conversion == 'W'; return read_number(in, 0, 53, &in->week, 0);
    case 'V': return read_number(in, 0, 53, &unused, 0);
    case 'y': return read_number(in, 0, 99, &in->year_of_century, 0);
    case 'Y': in->year_of_century = UNSEEN; return read_number(in, 0, 9999, &tm->tm_year, -TM_FIRST_YEAR);
    case 'z': return read_offset(in);
    case 'Z': skip_spaces(in); in->text += strcspn(in->text, " \t\n\v\f\r"); return true;
    case '%': return *in->text++ == '%';
    default: return false;
    }
}

/* Flags, widths and modifiers mean nothing here. */
static bool read_format(struct reading *in, const char *format) {
    for (; *format; format++) {
        if (*format == '%') {
            format += 1 + strspn(format + 1, "_-+^#0123456789");
            format += *format == 'E' || *format == 'O';
            if (!read_conversion(in, *format))
                return false;
        } else if (isspace((unsigned char)*format)) {
            skip_spaces(in);
        } else if (*in->text++ != *format) {
            return false;
        }
    }
    return true;
}

static void settle_hour_and_year(const struct reading *in) {
    if (in->hour_of_12 != UNSEEN)
        in->tm->tm_hour = in->hour_of_12 % 12 + (in->half_of_day == 1 ? 12 : 0);
    int year = in->year_of_century;
    if (in->century != UNSEEN)
        in->tm->tm_year = in->century * 100 + (year == UNSEEN ? 0 : year) - TM_FIRST_YEAR;
    else if (year != UNSEEN)
        in->tm->tm_year = year + (year < FIRST_YEAR_OF_1900S ? 100 : 0);
}

/* Of the ways to name a day, fills in those that the text left out. */
static void settle_day(struct reading *in) {
    struct tm *tm = in->tm, date;
    int64_t year = (int64_t)tm->tm_year + TM_FIRST_YEAR, new_year = __first_day(year, 0);
    if (in->week != UNSEEN && in->has_weekday && !in->has_day_of_year) {
        int start = in->week_starts_monday, first_week = floor_remainder(start - weekday_of(new_year), 7);
        tm->tm_yday = first_week + (in->week - 1) * 7 + floor_remainder(tm->tm_wday - start, 7);
        in->has_date = in->has_day_of_year = true;
    }
    if (!in->has_date)
        return;
    if (in->has_day_of_year && __tm_from_seconds(&date, (new_year + tm->tm_yday) * DAY, 0, false, NULL)) {
        tm->tm_mon = in->has_month ? tm->tm_mon : date.tm_mon;
        tm->tm_mday = in->has_day ? tm->tm_mday : date.tm_mday;
    }
    if ((unsigned)tm->tm_mon >= 12 || (unsigned)tm->tm_mday > 31) /* the caller need not have set them */
        return;
    int64_t day = __first_day(year, tm->tm_mon) + tm->tm_mday - 1;
    if (!in->has_weekday)
        tm->tm_wday = weekday_of(day);
    if (!in->has_day_of_year)
        tm->tm_yday = day - new_year;
}

char *strptime(const char *text, const char *format, struct tm *tm) {
    struct reading in = {text, tm, UNSEEN, UNSEEN, UNSEEN, UNSEEN, UNSEEN};
    if (!read_format(&in, format))
        return NULL;
    settle_hour_and_year(&in);
    settle_day(&in);
    return (char *)in.text;
}
