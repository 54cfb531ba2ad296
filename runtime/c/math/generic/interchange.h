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
INLINE real_digits fraction_field(real x) {
    return (real_digits)(union encoding){x}.bits << (DIGIT_BITS + 1 - PRECISION);
}

/* The positive normal number with these fields. Digits that do not fit are dropped. */
INLINE real compose(int exponent, real_digits fraction) {
    real_bits high = (real_bits)(unsigned)(exponent + MAX_EXPONENT) << (PRECISION - 1);
    return (union encoding){.bits = high | (real_bits)(fraction >> (DIGIT_BITS + 1 - PRECISION))}.value;
}
