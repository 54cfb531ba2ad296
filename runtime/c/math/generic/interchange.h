/* What depends on the encoding, for the IEEE formats that fit the unsigned type `real_bits`. */
#pragma once

union encoding {
    real value;
    real_bits bits;
};

/* The stored exponent, less its bias: below MIN_EXPONENT for zero and subnormal numbers, and above
 * MAX_EXPONENT for infinities and NaNs. */
INLINE int exponent_field(real x) {
    return (int)((union encoding){x}.bits << 1 >> PRECISION) - MAX_EXPONENT;
}

/* The digits after the leading one, from the top bit down. */
INLINE uint64_t fraction_field(real x) {
    return (uint64_t)(union encoding){x}.bits << (65 - PRECISION);
}

/* The positive normal number with these fields. Digits that do not fit are dropped. */
INLINE real compose(int exponent, uint64_t fraction) {
    real_bits high = (real_bits)(unsigned)(exponent + MAX_EXPONENT) << (PRECISION - 1);
    return (union encoding){.bits = high | (real_bits)(fraction >> (65 - PRECISION))}.value;
}

/* sqrt without errno. */
INLINE real square_root(real x) {
    return NAME(__builtin_sqrt)(x);
}

real NAME(fabs)(real x) {
    return NAME(__builtin_fabs)(x);
}

real NAME(copysign)(real x, real sign) {
    return NAME(__builtin_copysign)(x, sign);
}

real NAME(trunc)(real x) {
    return NAME(__builtin_trunc)(x);
}

real NAME(floor)(real x) {
    return NAME(__builtin_floor)(x);
}

real NAME(ceil)(real x) {
    return NAME(__builtin_ceil)(x);
}
