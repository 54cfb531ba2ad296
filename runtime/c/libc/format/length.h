/* The length modifiers that printf and scanf share. */
#pragma once
#include <stdint.h>

#include "libc/number/text.h"

/* size_t and ptrdiff_t are as wide as long on every target, and intmax_t as long long. */
enum length { LENGTH_DEFAULT, LENGTH_CHAR, LENGTH_SHORT, LENGTH_LONG, LENGTH_LONG_LONG };
#define FIRST_64_BIT_LENGTH (sizeof(long) == sizeof(long long) ? LENGTH_LONG : LENGTH_LONG_LONG)

/* Reads a decimal count, which is zero if there are no digits and INT_MAX if there are too many. */
static inline int read_count(struct text *format) {
    int64_t count = 0;
    for (unsigned digit; (digit = text_peek(format) - '0') < 10; text_advance(format))
        if ((count = count * 10 + digit) > __INT_MAX__)
            count = __INT_MAX__;
    return count;
}

/* C23's "w32" and "wf32". The fast types of 16 and 32 bits are as wide as long. */
static inline enum length read_bits(struct text *format) {
    text_advance(format);
    bool is_fast = text_accept(format, 'f');
    int bits = read_count(format);
    if (bits == 8 || bits == 64)
        return bits == 8 ? LENGTH_CHAR : LENGTH_LONG_LONG;
    return is_fast ? LENGTH_LONG : bits == 16 ? LENGTH_SHORT : LENGTH_DEFAULT;
}

/* 'L' and "ll" mean the same: long long for integers, and long double for the rest. */
static inline enum length read_length(struct text *format) {
    unsigned c = text_peek(format);
    if (c == 'w')
        return read_bits(format);
    if (c != 'h' && c != 'l' && c != 'z' && c != 'Z' && c != 't' && c != 'j' && c != 'L' && c != 'q')
        return LENGTH_DEFAULT;
    text_advance(format);
    if (c == 'h')
        return text_accept(format, 'h') ? LENGTH_CHAR : LENGTH_SHORT;
    if (c == 'l')
        return text_accept(format, 'l') ? LENGTH_LONG_LONG : LENGTH_LONG;
    return c == 'z' || c == 'Z' || c == 't' ? LENGTH_LONG : LENGTH_LONG_LONG;
}

/* Reads the "3$" that names an argument by its place, or returns zero and moves nowhere. */
static inline int read_place(struct text *format) {
    struct text rest = *format;
    int place = read_count(&rest);
    if (place == 0 || !text_accept(&rest, '$'))
        return 0;
    *format = rest;
    return place;
}

static inline void store_integer(void *target, enum length length, uintmax_t value) {
    switch (length) {
    case LENGTH_CHAR: *(char *)target = value; break;
    case LENGTH_SHORT: *(short *)target = value; break;
    case LENGTH_DEFAULT: *(int *)target = value; break;
    case LENGTH_LONG: *(long *)target = value; break;
    case LENGTH_LONG_LONG: *(long long *)target = value; break;
    }
}
