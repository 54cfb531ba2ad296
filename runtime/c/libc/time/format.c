/* Dates as text: strftime, with the POSIX and GNU conversions, flags and widths, and what is built on it. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libc/format/print.h"
#include "libc/time/calendar.h"
#include "libc/wide/encoding.h"

enum { ASCTIME_SIZE = 26, ABBREVIATED = 3, MAX_NUMBER_SIZE = 24 };

/* The length goes on counting when the buffer is full. */
struct output {
    char *buffer;
    size_t size, length;
};

struct style {
    char padding; /* the flag: '0', '_' for spaces, '-' for none, or null for the conversion's own */
    bool marks_long_years; /* the flag '+', which also pads with zeros */
    enum { AS_IT_IS, UPPER_CASE, LOWER_CASE } letters;
    bool swaps_case;
    char modifier; /* 'E', 'O' or null */
    size_t width;
};

static void put(struct output *out, char c) {
    if (out->length < out->size)
        out->buffer[out->length] = c;
    out->length++;
}

static void pad(struct output *out, char c, size_t width, size_t length) {
    for (; length < width && out->length <= out->size; length++)
        put(out, c);
}

static char in_case(struct style style, unsigned char c) {
    return style.letters == UPPER_CASE ? toupper(c) : style.letters == LOWER_CASE ? tolower(c) : c;
}

static void put_text(struct output *out, struct style style, const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    pad(out, style.padding == '0' ? '0' : ' ', style.width, length);
    for (size_t i = 0; i < length; i++)
        put(out, in_case(style, text[i]));
}

/* A number with the width and the padding flag that its conversion has by default. */
struct number {
    int64_t value;
    size_t width;
    char padding;
    bool always_signed;
};

static void put_number(struct output *out, struct style style, struct number number) {
    char buffer[MAX_NUMBER_SIZE], *end = buffer + sizeof buffer;
    char *digits = __decimal_digits(end, number.value < 0 ? -number.value : number.value);
    if (digits == end)
        *--digits = '0';
    char padding = style.padding ? style.padding : number.padding;
    bool has_sign = number.value < 0 || number.always_signed;
    size_t length = end - digits + has_sign;
    size_t width = padding == '-' || style.width > number.width ? style.width : number.width;
    bool sign_leads = padding == '0' || number.always_signed;
    if (!sign_leads)
        pad(out, ' ', width, length);
    if (has_sign)
        put(out, number.value < 0 ? '-' : '+');
    if (sign_leads)
        pad(out, padding == '0' ? '0' : ' ', width, length);
    while (digits < end)
        put(out, *digits++);
}

/* An ISO 8601 week belongs to the year that holds its Thursday. */
static int iso_week(const struct tm *tm, int64_t *year) {
    int thursday = tm->tm_yday - (tm->tm_wday + 6) % 7 + 3;
    if (thursday < 0) {
        thursday += 365 + is_leap_year(--*year);
    } else if (thursday >= 365 + is_leap_year(*year)) {
        thursday -= 365 + is_leap_year(*year);
        ++*year;
    }
    return thursday / 7 + 1;
}

static time_t seconds_of(struct tm fields) {
    return mktime(&fields);
}

/* The width is zero if the conversion is not a number. */
static struct number number_for(char conversion, const struct tm *tm) {
    int64_t year = (int64_t)tm->tm_year + TM_FIRST_YEAR, iso_year = year;
    int week = iso_week(tm, &iso_year), hour_of_12 = (tm->tm_hour + 11) % 12 + 1;
    long east = tm->tm_gmtoff / MINUTE;
    switch (conversion) {
    case 'C': return (struct number){floor_divide(year, 100), 2, '0', false};
    case 'd': return (struct number){tm->tm_mday, 2, '0', false};
    case 'e': return (struct number){tm->tm_mday, 2, '_', false};
    case 'g': return (struct number){floor_remainder(iso_year, 100), 2, '0', false};
    case 'G': return (struct number){iso_year, 1, '0', false};
    case 'H': return (struct number){tm->tm_hour, 2, '0', false};
    case 'I': return (struct number){hour_of_12, 2, '0', false};
    case 'j': return (struct number){tm->tm_yday + 1, 3, '0', false};
    case 'k': return (struct number){tm->tm_hour, 2, '_', false};
    case 'l': return (struct number){hour_of_12, 2, '_', false};
    case 'm': return (struct number){tm->tm_mon + 1, 2, '0', false};
    case 'M': return (struct number){tm->tm_min, 2, '0', false};
    case 's': return (struct number){seconds_of(*tm), 1, '_', false};
    case 'S': return (struct number){tm->tm_sec, 2, '0', false};
    case 'u': return (struct number){(tm->tm_wday + 6) % 7 + 1, 1, '0', false};
    case 'U': return (struct number){(tm->tm_yday + 7 - tm->tm_wday) / 7, 2, '0', false};
    case 'V': return (struct number){week, 2, '0', false};
    case 'w': return (struct number){tm->tm_wday, 1, '0', false};
    case 'W': return (struct number){(tm->tm_yday + 7 - (tm->tm_wday + 6) % 7) / 7, 2, '0', false};
    case 'y': return (struct number){floor_remainder(year, 100), 2, '0', false};
    case 'Y': return (struct number){year, 1, '0', false};
    case 'z': return (struct number){east / 60 * 100 + east % 60, 5, '0', true};
    default: return (struct number){0};
    }
}

/* A program that fills in a struct tm itself often leaves tm_zone null. */
static const char *zone_name(const struct tm *tm) {
    if (tm->tm_zone && *tm->tm_zone)
        return tm->tm_zone;
    if (tm->tm_isdst < 0)
        return "";
    tzset();
    return tzname[tm->tm_isdst > 0];
}

static const char *text_for(char conversion, const struct tm *tm) {
    switch (conversion) {
    case 'a': case 'A': return (unsigned)tm->tm_wday < 7 ? __weekday_names[tm->tm_wday] : "?";
    case 'b': case 'B': case 'h': return (unsigned)tm->tm_mon < 12 ? __month_names[tm->tm_mon] : "?";
    case 'p': return tm->tm_hour < 12 ? "AM" : "PM";
    case 'P': return tm->tm_hour < 12 ? "am" : "pm";
    case 'Z': return zone_name(tm);
    case 'n': return "\n";
    case 't': return "\t";
    case '%': return "%";
    default: return NULL;
    }
}

static const char *format_for(char conversion) {
    switch (conversion) {
    case 'c': return "%a %b %e %H:%M:%S %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T': case 'X': return "%H:%M:%S";
    default: return NULL;
    }
}

static struct style read_style(struct text *format) {
    struct style style = {0};
    for (unsigned c; (c = text_peek(format)) && strchr("0+_-^#", c); text_advance(format)) {
        if (c == '^')
            style.letters = UPPER_CASE;
        else if (c == '#')
            style.swaps_case = true;
        else
            style.padding = c == '+' ? '0' : c, style.marks_long_years = c == '+';
    }
    style.width = read_count(format);
    style.modifier = text_accept(format, 'E') ? 'E' : text_accept(format, 'O') ? 'O' : 0;
    return style;
}

/* Neither locale has other eras or digits, so a modifier changes nothing where it is allowed. */
static bool allows(char modifier, char conversion) {
    const char *refusing = modifier == 'E' ? "aAbBdDeFgGhHIjklmMSUVwW" : modifier == 'O' ? "aAcDFxXY" : "";
    return conversion && !strchr(refusing, conversion);
}

static struct style with_case_for(char conversion, struct style style) {
    if (conversion == 'P' || (style.swaps_case && strchr("pZ", conversion)))
        style.letters = LOWER_CASE;
    else if (style.swaps_case && strchr("aAbBh", conversion))
        style.letters = UPPER_CASE;
    return style;
}

/* A year that takes more than four places has a sign, and so has its century. */
static bool needs_plus(struct style style, char conversion, int64_t value) {
    if (!style.marks_long_years || !strchr("CGY", conversion))
        return false;
    return conversion == 'C' ? style.width > 2 || value > 99 : style.width > 4 || value > 9999;
}

static bool convert(struct output *out, struct style style, char conversion, const struct tm *tm);

/* The zeros and the sign of a padded date belong to its year. */
static void put_padded_date(struct output *out, struct style style, const struct tm *tm) {
    enum { MONTH_AND_DAY = sizeof "-mm-dd" - 1 };
    style.width = style.width > MONTH_AND_DAY ? style.width - MONTH_AND_DAY : 0;
    convert(out, style, 'Y', tm);
    for (const char *part = "md"; *part; part++) {
        put(out, '-');
        convert(out, (struct style){0}, *part, tm);
    }
}

/* Returns false if there is no such conversion. */
static bool convert(struct output *out, struct style style, char conversion, const struct tm *tm) {
    const char *text = text_for(conversion, tm), *composite = format_for(conversion);
    struct number number = number_for(conversion, tm);
    char expanded[4 * MAX_NUMBER_SIZE];
    size_t limit = strchr("abh", conversion) ? ABBREVIATED : SIZE_MAX;
    number.always_signed |= needs_plus(style, conversion, number.value);
    if (conversion == 'F' && style.padding == '0')
        put_padded_date(out, style, tm);
    else if (text)
        put_text(out, with_case_for(conversion, style), text, limit);
    else if (composite)
        put_text(out, style, expanded, strftime(expanded, sizeof expanded, composite, tm));
    else if (number.width && (conversion != 'z' || tm->tm_isdst >= 0))
        put_number(out, style, number);
    return text || composite || number.width;
}

/* Prints the conversion at `start`, and returns where it ends. An unknown one is printed as it stands. */
static const char *put_conversion(struct output *out, const char *start, const struct tm *tm) {
    struct text format = {start + 1, false};
    struct style style = read_style(&format);
    char conversion = *format.at;
    const char *end = conversion ? format.at + 1 : format.at;
    if (!allows(style.modifier, conversion) || !convert(out, style, conversion, tm))
        put_text(out, style, start, end - start);
    return end;
}

size_t strftime(char *buffer, size_t size, const char *format, const struct tm *tm) {
    struct output out = {buffer, size, 0};
    while (*format) {
        if (*format == '%')
            format = put_conversion(&out, format, tm);
        else
            put(&out, *format++);
    }
    put(&out, '\0');
    return out.length <= size ? out.length - 1 : 0;
}

static bool widen(wchar_t *buffer, size_t size, const char *text, size_t *length) {
    mbstate_t state = {0};
    for (*length = 0; *length < size; text++) {
        if (__utf8_decode(&state, *text) != DECODED_WHOLE && *text)
            continue;
        buffer[*length] = *text ? state.__value : 0;
        if (!*text)
            return true;
        ++*length;
    }
    return false;
}

size_t wcsftime(wchar_t *buffer, size_t size, const wchar_t *format, const struct tm *tm) {
    size_t format_size = wcslen(format) * UTF8_MAX + 1, length = 0;
    char *narrow_format = malloc(format_size + size * UTF8_MAX);
    if (!narrow_format)
        return 0;
    char *text = narrow_format + format_size;
    bool fits = __utf8_from_wide(narrow_format, format) &&
                (strftime(text, size * UTF8_MAX, narrow_format, tm) > 0 || (size > 0 && !*text)) &&
                widen(buffer, size, text, &length);
    free(narrow_format);
    return fits ? length : 0;
}

char *asctime_r(const struct tm *tm, char *text) {
    if (strftime(text, ASCTIME_SIZE, "%c\n", tm) > 0)
        return text;
    errno = EOVERFLOW;
    return NULL;
}

char *asctime(const struct tm *tm) {
    static char text[4 * MAX_NUMBER_SIZE];
    strftime(text, sizeof text, "%c\n", tm);
    return text;
}
