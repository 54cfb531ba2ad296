/* strfmon. No locale here has a currency symbol or groups digits. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <monetary.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libc/format/forward.h"

enum { DEFAULT_DECIMALS = 2, ABSENT = -1 };

struct style {
    char fill;
    bool has_parentheses, is_left_aligned;
    int width, digits, decimals;
};

static int read_number(const char **format) {
    long value = **format >= '0' && **format <= '9' ? strtol(*format, (char **)format, 10) : 0;
    return value < INT_MAX ? value : INT_MAX;
}

static const char *read_style(const char *format, struct style *style) {
    *style = (struct style){' ', .digits = ABSENT, .decimals = DEFAULT_DECIMALS};
    for (; *format && strchr("=^+(!-", *format); format++) {
        style->has_parentheses |= *format == '(';
        style->is_left_aligned |= *format == '-';
        if (*format == '=' && format[1])
            style->fill = *++format;
    }
    style->width = read_number(&format);
    if (*format == '#')
        format++, style->digits = read_number(&format);
    if (*format == '.')
        format++, style->decimals = read_number(&format);
    return format;
}

/* Returns the length, which is at least `room` if the text does not fit. With a count of digits, a space
   stands for the sign that a positive amount lacks, so that amounts line up. */
static size_t put_amount(char *out, size_t room, struct style style, long double amount) {
    bool is_negative = amount < 0;
    const char *before = is_negative              ? (style.has_parentheses ? "(" : "-")
                         : style.digits == ABSENT ? ""
                                                  : " ";
    const char *after = is_negative && style.has_parentheses ? ")" : "";
    size_t length = snprintf(out, room, "%.*Lf%s", style.decimals, fabsl(amount), after);
    if (length >= room)
        return length;
    int digits = strcspn(out, ".)");
    size_t fill = style.digits > digits ? style.digits - digits : 0, total = strlen(before) + fill + length;
    size_t width = total > (size_t)style.width ? total : (size_t)style.width;
    if (width >= room)
        return width;
    char *start = style.is_left_aligned ? out : out + width - total;
    memmove(start + total - length, out, length);
    memset(style.is_left_aligned ? out + total : out, ' ', width - total);
    memcpy(start, before, strlen(before));
    memset(start + strlen(before), style.fill, fill);
    return width;
}

static ssize_t format_money(char *out, size_t size, const char *format, va_list arguments) {
    for (size_t length = 0; length < size; format++) {
        if (*format != '%' || *++format == '%') {
            if (!(out[length] = *format))
                return length;
            length++;
            continue;
        }
        struct style style;
        format = read_style(format, &style);
        bool is_long = *format == 'L';
        format += is_long;
        if (*format != 'n' && *format != 'i') {
            errno = EINVAL;
            return -1;
        }
        long double amount = is_long ? va_arg(arguments, long double) : va_arg(arguments, double);
        size_t room = size - length, added = put_amount(out + length, room, style, amount);
        length += added < room ? added : room;
    }
    errno = E2BIG;
    return -1;
}

ssize_t strfmon(char *out, size_t size, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, format_money(out, size, format, arguments));
}

ssize_t strfmon_l(char *out, size_t size, locale_t locale, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, format_money(out, size, format, arguments));
}
