/* strtol and its kin, narrow and wide. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <wchar.h>

#include "libc/number/payload.h"

/* A prefix counts only if a digit follows it: "0x" alone is a zero and then an 'x'. */
static unsigned accept_base_prefix(struct text *text, unsigned base) {
    struct text rest = *text;
    if (!text_accept(&rest, '0'))
        return base ? base : 10;
    if ((base == 0 || base == 16) && text_accept_word(&rest, "x") && digit_value(text_peek(&rest)) < 16) {
        *text = rest;
        return 16;
    }
    return base ? base : 8;
}

/* `max` is the result type's largest value; the type is signed if `is_signed`. */
static uintmax_t parse(const void *start, bool wide, void *end, unsigned base, uintmax_t max,
                       bool is_signed) {
    struct text text = {start, wide};
    text_report_end(&text, end);
    if (base == 1 || base > MAX_BASE) {
        errno = EINVAL;
        return 0;
    }
    text_skip_spaces(&text);
    bool negative = text_accept_sign(&text), overflow = false;
    base = accept_base_prefix(&text, base);
    unsigned digit = digit_value(text_peek(&text));
    if (digit >= base)
        return 0;
    uintmax_t value = 0;
    for (; digit < base; text_advance(&text), digit = digit_value(text_peek(&text))) {
        if (value >= UINTMAX_MAX / MAX_BASE && value > (UINTMAX_MAX - digit) / base)
            overflow = true;
        value = value * base + digit;
    }
    text_report_end(&text, end);
    uintmax_t limit = max + (is_signed && negative);
    if (overflow || value > limit) {
        errno = ERANGE;
        return limit;
    }
    return negative ? -value : value;
}

uint64_t __read_payload(struct text *text, int precision) {
    const char *start = text->at;
    while (digit_value(text_peek(text)) < MAX_BASE || text_peek(text) == '_')
        text_advance(text);
    union {
        char *narrow;
        wchar_t *wide;
    } end;
    uint64_t value = parse(start, text->wide, &end, 0, UINT64_MAX, false);
    if (end.narrow != text->at)
        return 0;
    return precision - 2 < 64 ? value & ((UINT64_C(1) << (precision - 2)) - 1) : value;
}

long strtol(const char *text, char **end, int base) {
    return parse(text, false, end, base, LONG_MAX, true);
}

long long strtoll(const char *text, char **end, int base) {
    return parse(text, false, end, base, LLONG_MAX, true);
}

intmax_t strtoimax(const char *text, char **end, int base) {
    return parse(text, false, end, base, INTMAX_MAX, true);
}

unsigned long strtoul(const char *text, char **end, int base) {
    return parse(text, false, end, base, ULONG_MAX, false);
}

unsigned long long strtoull(const char *text, char **end, int base) {
    return parse(text, false, end, base, ULLONG_MAX, false);
}

uintmax_t strtoumax(const char *text, char **end, int base) {
    return parse(text, false, end, base, UINTMAX_MAX, false);
}

long wcstol(const wchar_t *text, wchar_t **end, int base) {
    return parse(text, true, end, base, LONG_MAX, true);
}

long long wcstoll(const wchar_t *text, wchar_t **end, int base) {
    return parse(text, true, end, base, LLONG_MAX, true);
}

intmax_t wcstoimax(const wchar_t *text, wchar_t **end, int base) {
    return parse(text, true, end, base, INTMAX_MAX, true);
}

unsigned long wcstoul(const wchar_t *text, wchar_t **end, int base) {
    return parse(text, true, end, base, ULONG_MAX, false);
}

unsigned long long wcstoull(const wchar_t *text, wchar_t **end, int base) {
    return parse(text, true, end, base, ULLONG_MAX, false);
}

uintmax_t wcstoumax(const wchar_t *text, wchar_t **end, int base) {
    return parse(text, true, end, base, UINTMAX_MAX, false);
}

int atoi(const char *text) {
    return strtol(text, NULL, 10);
}

long atol(const char *text) {
    return strtol(text, NULL, 10);
}

long long atoll(const char *text) {
    return strtoll(text, NULL, 10);
}
