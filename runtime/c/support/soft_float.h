/* IEEE numbers taken apart into integers, and rounded back together as the hardware would: in the current
 * mode, raising the flags, and with tininess judged before rounding. */
#pragma once
#include <stdbool.h>

#include "support/rounding.h"
#include "support/wide.h"

#define INLINE static inline __attribute__((always_inline))
#define TOP_BIT ((uint128)1 << 127)

struct format {
    int precision, exponent_bits;
};

#define HALF ((struct format){11, 5})
#define SINGLE ((struct format){24, 8})
#define DOUBLE ((struct format){53, 11})
#define QUAD ((struct format){113, 15})

enum kind { ZERO, FINITE, INFINITE, NOT_A_NUMBER };

/* A FINITE one has the size digits * 2^(exponent - 127). The lowest digit also records whether any bit was
 * dropped below it. A NaN has its payload in `digits`, from the quiet bit at the top down. */
struct number {
    uint128 digits;
    int exponent;
    enum kind kind;
    bool negative;
};

union quad {
    _Float128 value;
    uint128 bits;
};

INLINE int bias_of(struct format format) {
    return (1 << (format.exponent_bits - 1)) - 1;
}

/* Moves the leading digit to the top. */
INLINE struct number normalized(bool negative, uint128 digits, int exponent) {
    int zeros = digits ? leading_zeros(digits) : 0;
    return (struct number){digits << zeros, exponent - zeros, digits ? FINITE : ZERO, negative};
}

INLINE uint128 shift_right_sticky(uint128 digits, int count) {
    if (count >= 128)
        return digits != 0;
    return digits >> count | (digits << 1 << (127 - count) != 0);
}

INLINE struct number unpack(uint128 bits, struct format format) {
    int head = (int)(bits >> (format.precision - 1)), bias = bias_of(format), biased = head & (2 * bias + 1);
    bool negative = head >> format.exponent_bits;
    uint128 fraction = bits << (129 - format.precision);
    if (biased == 0)
        return normalized(negative, fraction, -bias);
    if (biased > 2 * bias)
        return (struct number){fraction, 0, fraction ? NOT_A_NUMBER : INFINITE, negative};
    return (struct number){TOP_BIT | fraction >> 1, biased - bias, FINITE, negative};
}

INLINE struct number unpack_quad(_Float128 a) {
    return unpack((union quad){a}.bits, QUAD);
}

INLINE bool is_signalling(struct number a) {
    return a.kind == NOT_A_NUMBER && !(a.digits & TOP_BIT);
}

/* `dropped` is not zero, and holds the bits after the last one kept from its top bit down. */
INLINE bool rounds_outward(bool negative, bool odd, uint128 dropped) {
    int mode = fegetround();
    if (mode == FE_TONEAREST)
        return dropped > TOP_BIT || (dropped == TOP_BIT && odd);
    return mode == (negative ? FE_DOWNWARD : FE_UPWARD);
}

INLINE uint128 infinity_of(struct format format) {
    return (uint128)(2 * bias_of(format) + 1) << (format.precision - 1);
}

/* Encodes a FINITE number's size. The leading digit, and a carry from rounding, add to the exponent. */
INLINE uint128 round_size(struct number a, struct format format) {
    int biased = a.exponent + bias_of(format);
    if (biased > 2 * bias_of(format)) {
        feraiseexcept(FE_OVERFLOW | FE_INEXACT);
        return infinity_of(format) - !rounds_outward(a.negative, true, TOP_BIT);
    }
    bool tiny = biased < 1;
    if (tiny) {
        a.digits = shift_right_sticky(a.digits, 1 - biased);
        biased = 1;
    }
    uint128 size = ((uint128)(biased - 1) << (format.precision - 1)) + (a.digits >> (128 - format.precision));
    uint128 dropped = a.digits << format.precision;
    if (dropped) {
        size += rounds_outward(a.negative, size & 1, dropped);
        feraiseexcept(FE_INEXACT | (tiny ? FE_UNDERFLOW : size == infinity_of(format) ? FE_OVERFLOW : 0));
    }
    return size;
}

INLINE uint128 pack(struct number a, struct format format) {
    uint128 sign = (uint128)a.negative << (format.precision - 1 + format.exponent_bits);
    if (a.kind == FINITE)
        return sign | round_size(a, format);
    if (a.kind != NOT_A_NUMBER)
        return a.kind == ZERO ? sign : sign | infinity_of(format);
    if (is_signalling(a))
        feraiseexcept(FE_INVALID);
    return sign | infinity_of(format) | (a.digits | TOP_BIT) >> (129 - format.precision);
}

/* pack for the format QUAD, with the number's fields in registers. */
_Float128 __pack_quad(uint128 digits, int exponent, enum kind kind, bool negative);

INLINE _Float128 pack_quad(struct number a) {
    return __pack_quad(a.digits, a.exponent, a.kind, a.negative);
}
