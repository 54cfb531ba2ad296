/* strtod and its kin, correctly rounded for any input.

   The digits are read as one natural number with an exponent. Ten is five times two: the twos go to the
   binary exponent, and the fives are multiplied in or divided out exactly. Whatever is cut off on the way
   is remembered in one extra low bit, which is all that rounding needs to know of it. */
#include <stdlib.h>
#include <wchar.h>

#include "libc/number/binary.h"
#include "libc/number/payload.h"

/* The largest power of five in a word. */
enum { FIVES_PER_WORD = 13, WORD_OF_FIVES = 1220703125 };
/* Doubles hold the powers of ten up to this one exactly. */
enum { MAX_EXACT_POWER = 22 };
/* Far outside every format's range, and far from overflowing an int. */
enum { HUGE_EXPONENT = 1 << 20 };
#define MAX_WRITTEN_EXPONENT (INT64_MAX / 100)

/* The value is the significand times base^scale, and a little more if `inexact`. */
struct digits {
    int64_t scale;
    int count;
    bool inexact;
};

/* An upper bound on the digits that can decide how a number rounds in the format. */
static int deciding_digits(struct float_format format, unsigned base) {
    if (base == 16)
        return format.precision / 4 + 3;
    return format.precision + ((1 << (format.exponent_bits - 1)) - 3) * 7 / 10 + 2;
}

/* Reads digits with at most one point among them. Moves nowhere and fails if there is no digit. */
static bool read_digits(struct text *start, unsigned base, int limit, struct natural *significand,
                        struct digits *result) {
    struct text text = *start;
    struct digits digits = {0};
    uint32_t chunk = 0, weight = 1, full_weight = base == 10 ? CHUNK : 1u << 28;
    bool any_digit = false, after_point = false;
    for (;; text_advance(&text)) {
        unsigned c = text_peek(&text), digit = digit_value(c);
        if (digit >= base) {
            if (c != '.' || after_point)
                break;
            after_point = true;
            continue;
        }
        any_digit = true;
        digits.scale -= after_point;
        if (digits.count == limit) {
            digits.scale++;
            digits.inexact |= digit != 0;
        } else if (digits.count > 0 || digit != 0) {
            digits.count++;
            chunk = chunk * base + digit;
            weight *= base;
            if (weight == full_weight) {
                __natural_multiply_add(significand, weight, chunk);
                chunk = 0, weight = 1;
            }
        }
    }
    __natural_multiply_add(significand, weight, chunk);
    *result = digits;
    if (any_digit)
        *start = text;
    return any_digit;
}

/* Without digits the marker is not part of the number. */
static int64_t read_exponent(struct text *start, const char *marker) {
    struct text text = *start;
    if (!text_accept_word(&text, marker))
        return 0;
    bool negative = text_accept_sign(&text);
    int64_t value = 0;
    for (unsigned digit; (digit = text_peek(&text) - '0') < 10; *start = text) {
        if (value < MAX_WRITTEN_EXPONENT)
            value = value * 10 + digit;
        text_advance(&text);
    }
    return negative ? -value : value;
}

static int clamp_exponent(int64_t exponent) {
    return exponent > HUGE_EXPONENT ? HUGE_EXPONENT : exponent < -HUGE_EXPONENT ? -HUGE_EXPONENT : exponent;
}

static void mark_inexact(struct binary *number) {
    __natural_multiply_add(&number->significand, 2, 1);
    number->exponent--;
}

static void multiply_by_fives(struct natural *n, int count) {
    for (; count >= FIVES_PER_WORD; count -= FIVES_PER_WORD)
        __natural_multiply_add(n, WORD_OF_FIVES, 0);
    uint32_t rest = 1;
    while (count-- > 0)
        rest *= 5;
    __natural_multiply_add(n, rest, 0);
}

/* Leaves a quotient with more bits than `precision`, and returns whether there was a remainder. */
static bool divide_by_fives(struct binary *number, int count, int precision) {
    struct natural *n = &number->significand;
    int steps = (count + FIVES_PER_WORD - 1) / FIVES_PER_WORD;
    multiply_by_fives(n, steps * FIVES_PER_WORD - count);
    /* A word of fives has 30.19 bits. */
    int shift = precision + 3 + steps * 30 + steps / 5 + 1 - natural_bits(n);
    if (shift > 0) {
        __natural_shift_left(n, shift);
        number->exponent -= shift;
    }
    uint32_t remainders = 0;
    while (steps-- > 0)
        remainders |= natural_divide(n, WORD_OF_FIVES);
    return remainders != 0;
}

static void scale_by_ten(struct binary *number, struct digits digits, struct float_format format) {
    int power = clamp_exponent(digits.scale), max_exponent = 1 << (format.exponent_bits - 1);
    /* A bit is worth 0.30103 digits. What is surely out of range need not be computed. */
    int magnitude = power + digits.count;
    if (magnitude > max_exponent * 302 / 1000 + 2 ||
        -magnitude > (max_exponent + format.precision) * 302 / 1000) {
        number->exponent = magnitude > 0 ? HUGE_EXPONENT : -HUGE_EXPONENT;
        return;
    }
    number->exponent = power;
    if (power >= 0)
        multiply_by_fives(&number->significand, power);
    else
        digits.inexact |= divide_by_fives(number, -power, format.precision);
    if (digits.inexact)
        mark_inexact(number);
}

/* With both the digits and the power of ten exact as doubles, one operation rounds correctly. */
static bool scale_in_hardware(const struct binary *number, int64_t power, double *result) {
    static const double powers[MAX_EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    const struct natural *n = &number->significand;
    if (natural_bits(n) > DBL_MANT_DIG || power > MAX_EXACT_POWER || power < -MAX_EXACT_POWER)
        return false;
    double value = (int64_t)natural_word(n, 1) << 32 | natural_word(n, 0);
    value = number->negative ? -value : value;
    *result = power < 0 ? value / powers[-power] : value * powers[power];
    return true;
}

static bool read_hexadecimal(struct text *start, struct binary *number, struct float_format format) {
    struct text text = *start;
    struct digits digits;
    if (!text_accept(&text, '0') || !text_accept_word(&text, "x") ||
        !read_digits(&text, 16, deciding_digits(format, 16), &number->significand, &digits))
        return false;
    number->exponent = clamp_exponent(4 * digits.scale + read_exponent(&text, "p"));
    if (digits.inexact)
        mark_inexact(number);
    *start = text;
    return true;
}

static void read_bracketed_payload(struct text *text, struct natural *significand, int precision) {
    struct text rest = *text;
    if (!text_accept(&rest, '('))
        return;
    uint64_t payload = __read_payload(&rest, precision);
    if (!text_accept(&rest, ')'))
        return;
    *text = rest;
    significand->words[0] = payload;
    significand->words[1] = payload >> 32;
    significand->length = 2;
    natural_trim(significand);
}

static bool read_special(struct text *text, struct binary *number, struct float_format format) {
    if (text_accept_word(text, "inf")) {
        text_accept_word(text, "inity");
        number->kind = FLOAT_INFINITE;
    } else if (text_accept_word(text, "nan")) {
        number->kind = FLOAT_NAN;
        read_bracketed_payload(text, &number->significand, format.precision);
    }
    return number->kind != FLOAT_FINITE;
}

/* Returns false, leaving `bits` alone, if the text does not start with a number. */
static bool read_number(struct text *text, struct float_format format, union float_bits *bits) {
    struct binary number;
    number.kind = FLOAT_FINITE;
    number.exponent = number.significand.length = 0;
    text_skip_spaces(text);
    number.negative = text_accept_sign(text);
    if (!read_hexadecimal(text, &number, format) && !read_special(text, &number, format)) {
        struct digits digits;
        if (!read_digits(text, 10, deciding_digits(format, 10), &number.significand, &digits))
            return false;
        digits.scale += read_exponent(text, "e");
        if (format.precision == DBL_MANT_DIG && scale_in_hardware(&number, digits.scale, &bits->as_double))
            return true;
        scale_by_ten(&number, digits, format);
    }
    __binary_pack(bits, &number, format);
    return true;
}

static void parse(union float_bits *bits, const void *start, bool wide, void *end,
                  struct float_format format) {
    struct text text = {start, wide};
    if (!read_number(&text, format, bits)) {
        *bits = (union float_bits){.words = {0}};
        text.at = start;
    }
    text_report_end(&text, end);
}

float strtof(const char *text, char **end) {
    union float_bits bits;
    parse(&bits, text, false, end, FLOAT_FORMAT);
    return bits.as_float;
}

double strtod(const char *text, char **end) {
    union float_bits bits;
    parse(&bits, text, false, end, DOUBLE_FORMAT);
    return bits.as_double;
}

long double strtold(const char *text, char **end) {
    union float_bits bits;
    parse(&bits, text, false, end, LONG_DOUBLE_FORMAT);
    return bits.as_long_double;
}

float wcstof(const wchar_t *text, wchar_t **end) {
    union float_bits bits;
    parse(&bits, text, true, end, FLOAT_FORMAT);
    return bits.as_float;
}

double wcstod(const wchar_t *text, wchar_t **end) {
    union float_bits bits;
    parse(&bits, text, true, end, DOUBLE_FORMAT);
    return bits.as_double;
}

long double wcstold(const wchar_t *text, wchar_t **end) {
    union float_bits bits;
    parse(&bits, text, true, end, LONG_DOUBLE_FORMAT);
    return bits.as_long_double;
}

double atof(const char *text) {
    return strtod(text, NULL);
}
