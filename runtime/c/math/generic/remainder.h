/* fmod, remainder and remquo, by long division of the digits as integers. */
#pragma once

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
    unsigned quotient = dividend.digits >= divisor.digits;
    uint64_t rest = quotient ? dividend.digits - divisor.digits : dividend.digits;
    for (int left = dividend.exponent - divisor.exponent; left > 0; left -= 63) {
        int shift = left < 63 ? left : 63;
        uint64_t digits = (uint64_t)(((unsigned __int128)rest << shift) / divisor.digits);
        rest = (rest << shift) - digits * divisor.digits;
        quotient = (unsigned)(((uint64_t)quotient << shift) + digits);
    }
    return (struct division){quotient, NAME(scalbn)((real)rest, divisor.exponent - 63)};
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
