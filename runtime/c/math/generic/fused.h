/* fma, in integers: the exact sum is rounded once, in the current mode. */
#pragma once

/* A number of 256 bits, times 2^(exponent - 255). */
struct long_number {
    uint128 high, low;
    int exponent;
    bool negative;
};

/* Raises the exponent. The lowest bit records whether any was dropped, which is all that rounding needs. */
static void align(struct long_number *a, int exponent) {
    for (int left = exponent - a->exponent; left > 0 && (a->high || a->low > 1); left -= 127) {
        int shift = left < 127 ? left : 127;
        a->low = a->high << (128 - shift) | a->low >> shift | (a->low << (128 - shift) != 0);
        a->high >>= shift;
    }
    a->exponent = exponent;
}

static struct long_number add_long(struct long_number a, struct long_number b) {
    /* One spare bit takes the carry. */
    int exponent = (a.exponent > b.exponent ? a.exponent : b.exponent) + 1;
    align(&a, exponent);
    align(&b, exponent);
    if (a.negative == b.negative) {
        a.low += b.low;
        a.high += b.high + (a.low < b.low);
        return a;
    }
    bool swap = a.high != b.high ? a.high < b.high : a.low < b.low;
    struct long_number large = swap ? b : a, small = swap ? a : b;
    large.high -= small.high + (large.low < small.low);
    large.low -= small.low;
    return large;
}

/* `dropped` holds the bits after the last one kept, from its top bit down. */
static bool rounds_outward(uint128 kept, uint128 dropped, bool negative) {
    const uint128 half = (uint128)1 << 127;
    int mode = fegetround();
    if (mode == FE_TONEAREST)
        return dropped > half || (dropped == half && (kept & 1));
    return dropped != 0 && mode == (negative ? FE_DOWNWARD : FE_UPWARD);
}

/* For a number other than zero. */
static real round_long(struct long_number a) {
    int top = a.exponent - (a.high ? leading_zeros(a.high) : 128 + leading_zeros(a.low));
    int last = (top < MIN_EXPONENT ? MIN_EXPONENT : top) - (PRECISION - 1);
    /* Move the digit worth 2^last to the lowest bit of `high`. */
    for (; a.exponent > last + 127; a.exponent--) {
        a.high = a.high << 1 | a.low >> 127;
        a.low <<= 1;
    }
    align(&a, last + 127);
    if (a.low)
        feraiseexcept(top < MIN_EXPONENT ? FE_INEXACT | FE_UNDERFLOW : FE_INEXACT);
    real size = (real)(real_digits)a.high + rounds_outward(a.high, a.low, a.negative);
    return NAME(scalbn)(a.negative ? -size : size, last);
}

real NAME(fma)(real x, real y, real z) {
    if (isnan(z))
        return z + z;
    if (is_zero_or_not_finite(x) || is_zero_or_not_finite(y))
        return x * y + z;
    if (is_zero_or_not_finite(z))
        return z == 0 ? x * y : z;
    struct parts a = take_apart(x), b = take_apart(y), c = take_apart(z);
    bool negative = (x < 0) != (y < 0);
    struct product digits = {(uint128)a.digits * b.digits, 0};
    if (DIGIT_BITS > 64)
        digits = full_product(a.digits, b.digits);
    struct long_number product = {digits.high, digits.low, a.exponent + b.exponent + 1, negative};
    struct long_number addend = {(uint128)c.digits << (128 - DIGIT_BITS), 0, c.exponent, z < 0};
    struct long_number sum = add_long(product, addend);
    /* An exact zero has the sign that the rounding mode gives to any. */
    return sum.high || sum.low ? round_long(sum) : z - z;
}
