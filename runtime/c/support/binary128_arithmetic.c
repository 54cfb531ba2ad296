/* Arithmetic and comparisons of binary128 numbers, under the names that compilers call. */
#include "support/soft_float.h"

/* The bits of `digits` that an operand leaves empty. */
enum { SPARE_BITS = 15 };

__attribute__((noinline)) _Float128 __pack_quad(uint128 digits, int exponent, enum kind kind,
                                                bool negative) {
    return (union quad){.bits = pack((struct number){digits, exponent, kind, negative}, QUAD)}.value;
}

static _Float128 special(enum kind kind, bool negative) {
    return __pack_quad(0, 0, kind, negative);
}

/* Packing a signalling NaN raises the flag and makes it quiet. */
static _Float128 invalid(void) {
    return special(NOT_A_NUMBER, false);
}

INLINE bool either_is(enum kind kind, struct number a, struct number b) {
    return a.kind == kind || b.kind == kind;
}

/* A signalling NaN comes before a quiet one, and otherwise the first operand before the second. */
static __attribute__((noinline)) _Float128 propagate_nan(_Float128 x, _Float128 y) {
    struct number a = unpack_quad(x), b = unpack_quad(y);
    bool second = a.kind != NOT_A_NUMBER || (is_signalling(b) && !is_signalling(a));
    return pack_quad(second ? b : a);
}

static _Float128 add(_Float128 x, _Float128 y, bool subtracts) {
    struct number a = unpack_quad(x), b = unpack_quad(y);
    if (either_is(NOT_A_NUMBER, a, b))
        return propagate_nan(x, y);
    b.negative ^= subtracts;
    if ((union quad){x}.bits << 1 < (union quad){y}.bits << 1) {
        struct number larger = b;
        b = a;
        a = larger;
    }
    bool opposite = a.negative != b.negative;
    if (a.kind == INFINITE)
        return b.kind == INFINITE && opposite ? invalid() : special(INFINITE, a.negative);
    /* One spare bit takes the carry. */
    uint128 large = a.digits >> 1;
    uint128 small = b.kind == ZERO ? 0 : shift_right_sticky(b.digits, a.exponent - b.exponent + 1);
    if (opposite && large == small)
        return special(ZERO, fegetround() == FE_DOWNWARD);
    return pack_quad(normalized(a.negative, opposite ? large - small : large + small, a.exponent + 1));
}

_Float128 __addtf3(_Float128 x, _Float128 y) {
    return add(x, y, false);
}

_Float128 __subtf3(_Float128 x, _Float128 y) {
    return add(x, y, true);
}

_Float128 __negtf2(_Float128 x) {
    return (union quad){.bits = (union quad){x}.bits ^ TOP_BIT}.value;
}

_Float128 __multf3(_Float128 x, _Float128 y) {
    struct number a = unpack_quad(x), b = unpack_quad(y);
    bool negative = a.negative != b.negative;
    if (either_is(NOT_A_NUMBER, a, b))
        return propagate_nan(x, y);
    if (either_is(INFINITE, a, b))
        return either_is(ZERO, a, b) ? invalid() : special(INFINITE, negative);
    struct product product = full_product(a.digits, b.digits);
    return pack_quad(normalized(negative, product.high | (product.low != 0), a.exponent + b.exponent + 1));
}

/* Long division, as many bits a step as the remainder has room for. */
enum { QUOTIENT_STEPS = 8, QUOTIENT_PLACES = QUOTIENT_STEPS * SPARE_BITS };

static uint128 divide_digits(uint128 rest, uint128 divisor) {
    uint128 quotient = rest >= divisor;
    if (quotient)
        rest -= divisor;
    for (int step = 0; step < QUOTIENT_STEPS; step++) {
        rest <<= SPARE_BITS;
        /* The high halves give the digit or one less. */
        uint64_t digit = (uint64_t)(rest >> 64) / ((uint64_t)(divisor >> 64) + 1);
        rest -= digit * divisor;
        if (rest >= divisor) {
            rest -= divisor;
            digit++;
        }
        quotient = quotient << SPARE_BITS | digit;
    }
    return quotient | (rest != 0);
}

_Float128 __divtf3(_Float128 x, _Float128 y) {
    struct number a = unpack_quad(x), b = unpack_quad(y);
    bool negative = a.negative != b.negative;
    if (either_is(NOT_A_NUMBER, a, b))
        return propagate_nan(x, y);
    if (a.kind == FINITE && b.kind == FINITE) {
        uint128 quotient = divide_digits(a.digits >> SPARE_BITS, b.digits >> SPARE_BITS);
        return pack_quad(normalized(negative, quotient, a.exponent - b.exponent + 127 - QUOTIENT_PLACES));
    }
    if (a.kind == b.kind)
        return invalid();
    if (a.kind == FINITE && b.kind == ZERO)
        feraiseexcept(FE_DIVBYZERO);
    return special(a.kind == ZERO || b.kind == INFINITE ? ZERO : INFINITE, negative);
}

/* Only a signalling NaN raises the flag. */
int __unordtf2(_Float128 x, _Float128 y) {
    const uint128 limit = infinity_of(QUAD) << 1;
    if ((union quad){x}.bits << 1 <= limit && (union quad){y}.bits << 1 <= limit)
        return false;
    propagate_nan(x, y);
    return true;
}

/* An integer that sorts as the number does. */
INLINE __int128 rank(_Float128 x) {
    uint128 bits = (union quad){x}.bits;
    return bits & TOP_BIT ? TOP_BIT - bits : bits;
}

/* Any NaN raises the flag. */
static int compare(_Float128 x, _Float128 y, int if_unordered) {
    if (!__unordtf2(x, y))
        return (rank(x) > rank(y)) - (rank(x) < rank(y));
    feraiseexcept(FE_INVALID);
    return if_unordered;
}

/* Each of these compares with zero as its operands compare with each other. */

int __eqtf2(_Float128 x, _Float128 y) {
    return __unordtf2(x, y) || rank(x) != rank(y);
}

int __letf2(_Float128 x, _Float128 y) {
    return compare(x, y, 1);
}

int __getf2(_Float128 x, _Float128 y) {
    return compare(x, y, -1);
}

int __netf2(_Float128, _Float128) __attribute__((alias("__eqtf2")));
int __lttf2(_Float128, _Float128) __attribute__((alias("__letf2")));
int __gttf2(_Float128, _Float128) __attribute__((alias("__getf2")));
