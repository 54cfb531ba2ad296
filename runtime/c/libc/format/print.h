/* The formatter behind every printf, and the sinks that it writes to. */
#pragma once
#include <stdarg.h>

#include "libc/format/length.h"
#include "libc/number/binary.h"

/* FLAG_LOCALE asks for the locale's groups or digits, and neither locale has any of its own. */
enum { FLAG_LEFT = 1, FLAG_PLUS = 2, FLAG_SPACE = 4, FLAG_ALTERNATE = 8, FLAG_ZEROS = 16, FLAG_LOCALE = 32 };

/* Nearly every program holds the formatter, so it is kept from growing: a SHARED function is not copied into
   its callers, and neither are the functions that a RARE one calls. */
#define SHARED static __attribute__((noinline))
#define RARE static __attribute__((cold, noinline))

/* One % of a format. */
struct directive {
    int flags, width;
    int precision; /* negative if there is none */
    enum length length;
    char conversion;
};

/* Output goes to [at, end) while it fits, and to `overflow` when it does not. */
struct sink {
    char *at, *end;
    void (*overflow)(struct sink *sink, const char *data, size_t size);
    size_t count; /* the characters produced so far, kept or not */
    bool failed;
    /* Set only by a sink of wide characters, whose widths count no bytes: it prints %c and %s itself. */
    void (*put_text)(struct sink *sink, const struct directive *directive, struct text text);
};

/* Returns the count, or -1 with errno set. */
int __print(struct sink *sink, const char *format, va_list arguments);
void __print_float(struct sink *sink, const struct directive *directive, const union float_bits *bits);

void __sink_put(struct sink *sink, const char *data, size_t size);
void __sink_fill(struct sink *sink, char c, size_t count);

/* The character is '0' or a space. Most fields need none. */
static inline __attribute__((always_inline)) void sink_repeat(struct sink *sink, char c, size_t count) {
    if (count)
        __sink_fill(sink, c, count);
}

/* Writes what comes before the `size` characters of a field's body: padding and a sign or base prefix.
   Returns how many spaces belong after the body. */
size_t __field_begin(struct sink *sink, const struct directive *directive, const char *prefix, size_t size);

/* Writes the digits of `value` backwards from `end`, none for zero, and returns where they start. */
char *__decimal_digits(char *end, uintmax_t value);

static inline const char *sign_prefix(const struct directive *directive, bool negative) {
    return negative ? "-" : directive->flags & FLAG_PLUS ? "+" : directive->flags & FLAG_SPACE ? " " : "";
}

static inline bool is_upper_case(const struct directive *directive) {
    return directive->conversion < 'a';
}

static inline char hex_digit(const struct directive *directive, unsigned value) {
    return value < 10 ? '0' + value : (is_upper_case(directive) ? 'A' : 'a') + value - 10;
}
