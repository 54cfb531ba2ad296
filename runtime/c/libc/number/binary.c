/* Taking floating-point numbers apart, rounding them, and putting them together. */
#include <errno.h>

#include "libc/number/binary.h"

/* Asks the hardware, which needs no <fenv.h>: from 2^53 on doubles are two apart, so adding 0.5, 1 or 1.5
   there poses the same question. */
bool __rounds_away(bool negative, bool odd, enum dropped dropped) {
    double kept = odd ? 0x1p53 + 2 : 0x1p53, rest = 0.5 * (int)dropped;
    volatile double sum = negative ? -kept : kept;
    double before = sum;
    sum = before + (negative ? -rest : rest);
    return sum != before;
}

bool __binary_round(struct binary *number, int bits) {
    struct natural *significand = &number->significand;
    bool below_half = __natural_shift_right(significand, bits - 1);
    bool half = __natural_shift_right(significand, 1);
    number->exponent += bits;
    if (__rounds_away(number->negative, natural_word(significand, 0) & 1, 2 * half + below_half))
        __natural_multiply_add(significand, 1, 1);
    return half || below_half;
}

static int stored_bits(struct float_format format) {
    return format.precision - !format.explicit_one;
}

static uint32_t special_exponent(struct float_format format) {
    return (1u << format.exponent_bits) - 1;
}

/* The exponent of the last place of the subnormal numbers. */
static int least_exponent(struct float_format format) {
    return 3 - (1 << (format.exponent_bits - 1)) - format.precision;
}

/* In every format the sign and the exponent share one word. */
void __binary_unpack(struct binary *number, const union float_bits *bits, struct float_format format) {
    int top = stored_bits(format) / 32, shift = stored_bits(format) % 32;
    uint32_t head = bits->words[top] >> shift, biased = head & special_exponent(format);
    struct natural *significand = &number->significand;
    for (int i = 0; i < top; i++)
        significand->words[i] = bits->words[i];
    significand->words[top] = bits->words[top] & ((1u << shift) - 1);
    significand->length = top + 1;
    number->negative = head >> format.exponent_bits & 1;
    number->exponent = least_exponent(format) + (biased ? (int)biased - 1 : 0);
    number->kind = FLOAT_FINITE;

    uint32_t *leading_word = &significand->words[(format.precision - 1) / 32];
    uint32_t leading_bit = 1u << (format.precision - 1) % 32;
    bool special = biased == special_exponent(format);
    if (special)
        *leading_word &= ~leading_bit;
    else if (biased && !format.explicit_one)
        *leading_word |= leading_bit;
    natural_trim(significand);
    if (special)
        number->kind = significand->length ? FLOAT_NAN : FLOAT_INFINITE;
}

/* IEEE 754 leaves each architecture to choose when a result counts as tiny. */
#ifdef __aarch64__
enum { TINY_BEFORE_ROUNDING = true };
#else
enum { TINY_BEFORE_ROUNDING = false };
#endif

/* Whether the number is subnormal, before or after rounding with an unbounded exponent. */
static bool is_tiny(const struct binary *number, struct float_format format) {
    const struct natural *significand = &number->significand;
    int length = natural_bits(significand);
    int shortfall = least_exponent(format) + format.precision - (number->exponent + length);
    if (TINY_BEFORE_ROUNDING || shortfall != 1 || length <= format.precision)
        return shortfall > 0;
    struct binary rounded = *number;
    __binary_round(&rounded, length - format.precision);
    return natural_bits(&rounded.significand) == format.precision;
}

/* Leaves a significand of the format's precision, or less for a subnormal. Returns the biased exponent. */
static uint32_t fit(struct binary *number, struct float_format format) {
    struct natural *significand = &number->significand;
    if (significand->length == 0)
        return 0;
    int excess = natural_bits(significand) - format.precision;
    bool tiny = is_tiny(number, format);
    if (number->exponent + excess < least_exponent(format))
        excess = least_exponent(format) - number->exponent;
    if (excess <= 0) {
        __natural_shift_left(significand, -excess);
        number->exponent += excess;
    } else if (__binary_round(number, excess) && tiny) {
        errno = ERANGE;
    }
    if (natural_bits(significand) > format.precision)
        __binary_round(number, 1);
    return natural_bits(significand) < format.precision ? 0 : number->exponent - least_exponent(format) + 1;
}

static void set_bit(union float_bits *bits, int index, bool value) {
    uint32_t *word = &bits->words[index / 32];
    *word = (*word & ~(1u << index % 32)) | (uint32_t)value << index % 32;
}

void __binary_pack(union float_bits *bits, struct binary *number, struct float_format format) {
    uint32_t special = special_exponent(format);
    uint32_t biased = number->kind == FLOAT_FINITE ? fit(number, format) : special;
    for (int i = 0; i < 4; i++)
        bits->words[i] = natural_word(&number->significand, i);
    if (number->kind == FLOAT_FINITE && biased >= special) {
        errno = ERANGE;
        bool infinite = __rounds_away(number->negative, true, DROPPED_ABOVE_HALF);
        biased = infinite ? special : special - 1;
        for (int i = 0; i < 4; i++)
            bits->words[i] = infinite ? 0 : UINT32_MAX;
    }
    if (number->kind == FLOAT_NAN)
        set_bit(bits, format.precision - 2, true);
    set_bit(bits, format.precision - 1, biased != 0);
    int top = stored_bits(format) / 32, shift = stored_bits(format) % 32;
    uint32_t head = (uint32_t)number->negative << format.exponent_bits | biased;
    bits->words[top] = (bits->words[top] & ((1u << shift) - 1)) | head << shift;
}
