/* %a, %e, %f and %g, exact at any precision.

   The integer part is divided down, nine digits at a time. The fraction is multiplied up in the same steps
   and only as far as the precision asks, so the usual numbers take a few word operations. */
#include <string.h>

#include "libc/format/print.h"

enum { DEFAULT_PRECISION = 6, LEAST_FIXED_EXPONENT = -4, EXPONENT_SIZE = 8 };
/* Beyond this many places every number has only zeros. */
enum { MAX_PLACES = LDBL_MANT_DIG - LDBL_MIN_EXP + 1 };
/* The integer part grows down from this offset in the buffer, and the fraction up. */
enum { INTEGER_DIGITS = LDBL_MAX_10_EXP + 2 * CHUNK_DIGITS };

/* The value is 0.digits * 10^point. The first digit is not zero, and all after `count` are. */
struct decimal {
    char *digits;
    int count, point;
    char buffer[INTEGER_DIGITS + MAX_SIGNIFICANT_DIGITS + 2 * CHUNK_DIGITS];
};

SHARED void write_chunk(char *start, uint32_t chunk) {
    for (char *at = __decimal_digits(start + CHUNK_DIGITS, chunk); at > start;)
        *--at = '0';
}

static void expand_integer(struct decimal *decimal, struct natural *integer) {
    char *end = decimal->buffer + INTEGER_DIGITS, *start = end;
    while (integer->length > 2) {
        start -= CHUNK_DIGITS;
        write_chunk(start, natural_divide(integer, CHUNK));
    }
    uint64_t rest = (uint64_t)natural_word(integer, 1) << 32 | natural_word(integer, 0);
    decimal->digits = __decimal_digits(start, rest);
    decimal->count = decimal->point = end - decimal->digits;
}

static void append_chunk(struct decimal *decimal, uint32_t chunk) {
    char *start = decimal->digits + decimal->count;
    if (decimal->count > 0) {
        write_chunk(start, chunk);
        decimal->count += CHUNK_DIGITS;
    } else {
        decimal->digits = chunk ? __decimal_digits(start + CHUNK_DIGITS, chunk) : start;
        decimal->count = chunk ? start + CHUNK_DIGITS - decimal->digits : 0;
        decimal->point -= CHUNK_DIGITS - decimal->count;
    }
}

/* How many digits stay: `wanted` counts places after the point if `fixed`, and else significant digits. */
static int kept_digits(const struct decimal *decimal, int wanted, bool fixed) {
    return fixed ? decimal->point + wanted : wanted;
}

/* Produces at least one digit more than stays, if there is one. Returns whether the rest is not zero. */
static bool expand(struct decimal *decimal, struct binary *number, int wanted, bool fixed) {
    /* With the point at a word boundary, each multiplication carries the next chunk out of the fraction. */
    struct natural *fraction = &number->significand, integer;
    int fraction_words = number->exponent < 0 ? (31 - number->exponent) / 32 : 0;
    __natural_shift_left(fraction, number->exponent + 32 * fraction_words);
    integer.length = fraction->length > fraction_words ? fraction->length - fraction_words : 0;
    memcpy(integer.words, fraction->words + fraction_words, integer.length * sizeof *integer.words);
    fraction->length -= integer.length;
    natural_trim(fraction);
    expand_integer(decimal, &integer);

    while (fraction->length > 0 && decimal->count <= kept_digits(decimal, wanted, fixed)) {
        __natural_multiply_add(fraction, CHUNK, 0);
        append_chunk(decimal, fraction->length > fraction_words ? fraction->words[--fraction->length] : 0);
        natural_trim(fraction);
    }
    return fraction->length > 0;
}

static void trim_zeros(struct decimal *decimal) {
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '0')
        decimal->count--;
}

static void round_decimal(struct decimal *decimal, int kept, bool more, bool negative) {
    trim_zeros(decimal);
    if (decimal->count <= kept && !more)
        return;
    char *digits = decimal->digits;
    char next = kept >= 0 && kept < decimal->count ? digits[kept] : '0';
    more |= decimal->count > kept + 1;
    enum dropped dropped = next < '5'            ? DROPPED_BELOW_HALF
                           : next > '5' || more ? DROPPED_ABOVE_HALF
                                                : DROPPED_HALF;
    decimal->count = kept > 0 ? kept : 0;
    if (!__rounds_away(negative, kept > 0 && digits[kept - 1] & 1, dropped)) {
        trim_zeros(decimal);
        return;
    }
    while (decimal->count > 0 && digits[decimal->count - 1] == '9')
        decimal->count--;
    if (decimal->count > 0) {
        digits[decimal->count - 1]++;
    } else {
        digits[decimal->count++] = '1';
        decimal->point += kept < 0 ? 1 - kept : 1;
    }
}

/* Writes `size` digits from the index `from` on, with zeros wherever there is none. */
static void put_digits(struct sink *sink, const char *digits, int count, int from, size_t size) {
    size_t leading = from >= 0 ? 0 : (size_t)-from < size ? (size_t)-from : size;
    size_t start = from > 0 ? from : 0, present = (size_t)count > start ? count - start : 0;
    if (present > size - leading)
        present = size - leading;
    sink_repeat(sink, '0', leading);
    __sink_put(sink, digits + start, present);
    sink_repeat(sink, '0', size - leading - present);
}

/* How a number is set: its digits with the point after `point` of them, `places` more, then a suffix. */
struct layout {
    const char *prefix, *digits, *suffix;
    int count, point, suffix_size;
    size_t places;
};

static void put_layout(struct sink *sink, const struct directive *directive, const struct layout *layout) {
    int whole = layout->point > 0 ? layout->point : 1;
    bool dot = layout->places > 0 || (directive->flags & FLAG_ALTERNATE);
    size_t size = whole + dot + layout->places + layout->suffix_size;
    size_t trailing = __field_begin(sink, directive, layout->prefix, size);
    put_digits(sink, layout->digits, layout->count, layout->point - whole, whole);
    __sink_put(sink, ".", dot);
    put_digits(sink, layout->digits, layout->count, layout->point, layout->places);
    if (layout->suffix_size)
        __sink_put(sink, layout->suffix, layout->suffix_size);
    sink_repeat(sink, ' ', trailing);
}

SHARED void set_exponent(struct layout *layout, char buffer[EXPONENT_SIZE], char marker, int exponent) {
    char *end = buffer + EXPONENT_SIZE, *start = __decimal_digits(end, exponent < 0 ? -exponent : exponent);
    while (end - start < (fold_case(marker) == 'e' ? 2 : 1))
        *--start = '0';
    *--start = exponent < 0 ? '-' : '+';
    *--start = marker;
    layout->suffix = start;
    layout->suffix_size = end - start;
}

static void put_decimal(struct sink *sink, const struct directive *directive, struct binary *number) {
    unsigned style = fold_case(directive->conversion);
    int64_t precision = directive->precision < 0 ? DEFAULT_PRECISION : directive->precision;
    /* From here on %g counts as %e does: the digits after the first. */
    if (style == 'g' && precision > 0)
        precision--;
    bool fixed = style == 'f';
    int wanted = (precision < MAX_PLACES ? precision : MAX_PLACES) + !fixed;
    struct decimal decimal;
    bool more = expand(&decimal, number, wanted, fixed);
    round_decimal(&decimal, kept_digits(&decimal, wanted, fixed), more, number->negative);
    if (decimal.count == 0)
        decimal.point = 1;

    int exponent = decimal.point - 1;
    if (style == 'g') {
        fixed = exponent >= LEAST_FIXED_EXPONENT && exponent <= precision;
        if (!(directive->flags & FLAG_ALTERNATE))
            precision = decimal.count - 1;
        if (fixed)
            precision -= exponent;
    }
    char suffix[EXPONENT_SIZE];
    struct layout layout = {
        .prefix = sign_prefix(directive, number->negative),
        .digits = decimal.digits,
        .count = decimal.count,
        .point = fixed ? decimal.point : 1,
        .places = precision > 0 ? precision : 0,
    };
    if (!fixed)
        set_exponent(&layout, suffix, is_upper_case(directive) ? 'E' : 'e', exponent);
    put_layout(sink, directive, &layout);
}

/* The digit before the point takes the bits that the whole digits after it leave over. */
RARE void put_hexadecimal(struct sink *sink, const struct directive *directive, struct binary *number,
                          int precision_bits) {
    struct natural *significand = &number->significand;
    int places = (precision_bits - 1) / 4;
    int exponent = significand->length ? number->exponent + 4 * places : 0;
    if (directive->precision >= 0 && directive->precision < places) {
        __binary_round(number, 4 * (places - directive->precision));
        places = directive->precision;
        if (natural_bits(significand) > 4 * (places + 1)) {
            __natural_shift_right(significand, 4);
            exponent += 4;
        }
    }
    char digits[LDBL_MANT_DIG / 4 + 1], suffix[EXPONENT_SIZE];
    for (unsigned i = 0; i <= (unsigned)places; i++)
        digits[places - i] = hex_digit(directive, natural_word(significand, i / 8) >> i % 8 * 4 & 15);
    while (places > 0 && digits[places] == '0')
        places--;

    bool upper = is_upper_case(directive);
    char prefix[] = {*sign_prefix(directive, number->negative), '0', upper ? 'X' : 'x', '\0'};
    struct layout layout = {
        .prefix = prefix[0] ? prefix : prefix + 1,
        .digits = digits,
        .count = places + 1,
        .point = 1,
        .places = directive->precision < 0 ? places : directive->precision,
    };
    set_exponent(&layout, suffix, upper ? 'P' : 'p', exponent);
    put_layout(sink, directive, &layout);
}

static void put_special(struct sink *sink, struct directive directive, const struct binary *number) {
    bool upper = is_upper_case(&directive);
    const char *name = number->kind == FLOAT_NAN ? (upper ? "NAN" : "nan") : (upper ? "INF" : "inf");
    directive.flags &= ~FLAG_ZEROS;
    size_t trailing = __field_begin(sink, &directive, sign_prefix(&directive, number->negative), 3);
    __sink_put(sink, name, 3);
    sink_repeat(sink, ' ', trailing);
}

void __print_float(struct sink *sink, const struct directive *directive, const union float_bits *bits) {
    struct float_format format = directive->length == LENGTH_LONG_LONG ? LONG_DOUBLE_FORMAT : DOUBLE_FORMAT;
    struct binary number;
    __binary_unpack(&number, bits, format);
    if (number.kind != FLOAT_FINITE)
        put_special(sink, *directive, &number);
    else if (fold_case(directive->conversion) == 'a')
        put_hexadecimal(sink, directive, &number, format.precision);
    else
        put_decimal(sink, directive, &number);
}
