/* fmod, remainder and remquo, by long division of the digits as integers. */
#pragma once

/* Each step's dividend must fit in 128 bits, so digits that wide first drop the low ones that are zero. */
enum {
    UNUSED_BITS = DIGIT_BITS > 64 ? DIGIT_BITS - PRECISION : 0,
    DIVISION_STEP = DIGIT_BITS > 64 ? UNUSED_BITS : 63,
};

struct division {
    /* Only the low bits. */
    unsigned quotient;
    real remainder;
};

/* For a finite `x` of at least zero, and a `y` above zero. */
static struct division divide_exactly(real x, real y) {
    if (x < y)
        return (struct division){0, x};
    struct parts dividend = take_apart(x), divisor = take_apart(y);
    real_digits rest = dividend.digits >> UNUSED_BITS, modulus = divisor.digits >> UNUSED_BITS;
    unsigned quotient = rest >= modulus;
    if (quotient)
        rest -= modulus;
    for (int left = dividend.exponent - divisor.exponent; left > 0; left -= DIVISION_STEP) {
        int shift = left < DIVISION_STEP ? left : DIVISION_STEP;
        uint64_t digits = (uint64_t)(((uint128)rest << shift) / modulus);
        rest = (rest << shift) - digits * modulus;
        quotient = (unsigned)(((uint64_t)quotient << shift) + digits);
    }
    int exponent = divisor.exponent + 1 - DIGIT_BITS + UNUSED_BITS;
    return (struct division){quotient, NAME(scalbn)((real)rest, exponent)};
}

INLINE bool has_no_remainder(real x, real y) {
    return !isfinite(x) || isnan(y) || y == 0;
}

RARE real missing_remainder(real x, real y) {
    return isunordered(x, y) ? x + y : domain_error();
}

real NAME(fmod)(real x, real y) {
    if (has_no_remainder(x, y))
        return missing_remainder(x, y);
    return with_sign(divide_exactly(absolute(x), absolute(y)).remainder, x);
}

real NAME(remquo)(real x, real y, int *quotient) {
    *quotient = 0;
    if (has_no_remainder(x, y))
        return missing_remainder(x, y);
    real size = absolute(y);
    struct division division = divide_exactly(absolute(x), size);
    /* Doubling a small remainder is exact, and so is halving a large divisor. */
    real part = size > 1 ? division.remainder : 2 * division.remainder, half = size > 1 ? size / 2 : size;
    if (part > half || (part == half && (division.quotient & 1))) {
        division.remainder -= size;
        division.quotient++;
    }
    int low_bits = (int)(division.quotient & 7);
    *quotient = !signbit(x) == !signbit(y) ? low_bits : -low_bits;
    return signbit(x) ? -division.remainder : division.remainder;
}

real NAME(remainder)(real x, real y) {
    int quotient;
    return NAME(remquo)(x, y, &quotient);
}
