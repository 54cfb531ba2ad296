/* Conversions between 128-bit integers and floating types, under the names that gcc and clang call.
 *
 * Each conversion to a floating type rounds once, in the current mode.
 */
#include "support/halves.h"

/* An integer cut down to `digits * 2^exponent`. The lowest digit is set if any bit was dropped, so that a
 * type of up to 60 bits rounds `digits` just as it would the whole. */
struct shortened {
    int64_t digits;
    int exponent;
};

static inline struct shortened shorten(struct halves size, bool negative) {
    int length = size.high ? 128 - __builtin_clzll(size.high) : 64;
    int exponent = size.high || size.low >> 63 ? length - 63 : 0;
    struct halves kept = shift_right(size, exponent);
    int64_t digits = (int64_t)(kept.low | is_below(shift_left(kept, exponent), size));
    return (struct shortened){negative ? -digits : digits, exponent};
}

static inline double power_of_two(int exponent) {
    return (union { uint64_t bits; double value; }){(uint64_t)(exponent + 1023) << 52}.value;
}

static inline float to_float(struct shortened a) {
    return (float)a.digits * (float)power_of_two(a.exponent);
}

static inline double to_double(struct shortened a) {
    return (double)a.digits * power_of_two(a.exponent);
}

float __floatuntisf(uint128 a) {
    return to_float(shorten(split(a), false));
}

float __floattisf(int128 a) {
    return to_float(shorten(magnitude(split(a)), is_negative(split(a))));
}

double __floatuntidf(uint128 a) {
    return to_double(shorten(split(a), false));
}

double __floattidf(int128 a) {
    return to_double(shorten(magnitude(split(a)), is_negative(split(a))));
}

#if __LDBL_MANT_DIG__ == 64
/* The x87 format holds either half exactly, so only the sum rounds. */
long double __floatuntixf(uint128 a) {
    return (long double)split(a).high * 0x1p64L + (long double)split(a).low;
}

long double __floattixf(int128 a) {
    return (long double)(int64_t)split(a).high * 0x1p64L + (long double)split(a).low;
}
#endif

/* Taking the high half off is exact, because its bits are some of the argument's own. */
#define TRUNCATIONS(real, to_unsigned, to_signed, to_unsigned_half)                                          \
    uint128 to_unsigned(real a) {                                                                            \
        uint64_t high = (uint64_t)(a * (real)0x1p-64);                                                       \
        return join((struct halves){(uint64_t)(a - (real)high * (real)0x1p64), high});                       \
    }                                                                                                        \
    int128 to_signed(real a) {                                                                               \
        return join(negate_if(a < 0, split(to_unsigned(a < 0 ? -a : a))));                                   \
    }                                                                                                        \
    uint64_t to_unsigned_half(real a) {                                                                      \
        return (uint64_t)a;                                                                                  \
    }

TRUNCATIONS(float, __fixunssfti, __fixsfti, __fixunssfdi)
TRUNCATIONS(double, __fixunsdfti, __fixdfti, __fixunsdfdi)
#if __LDBL_MANT_DIG__ == 64
TRUNCATIONS(long double, __fixunsxfti, __fixxfti, __fixunsxfdi)
#endif
