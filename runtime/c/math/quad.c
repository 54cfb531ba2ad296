/* The long double functions, for IEEE binary128, whose arithmetic is the software in support/. */
#include "math/common.h"

typedef long double real;
typedef uint128 real_bits, real_digits;
#define NAME(name) name##l
enum { PRECISION = 113, MAX_EXPONENT = 16383 };

#include "math/generic/interchange.h"

real copysignl(real x, real sign) {
    real_bits size = (union encoding){x}.bits & ~TOP_BIT;
    return (union encoding){.bits = size | ((union encoding){sign}.bits & TOP_BIT)}.value;
}

static real square_root(real x);

#include "math/generic/truncate.h"
#include "math/generic/pair.h"
#include "math/tables/quad.h"
#include "math/tables/quad_erf.h"
#include "math/tables/quad_gamma.h"
#include "math/generic/all.h"

/* sqrt without errno, for an `x` that is not below zero. It finds one bit a step, a few more than the format
 * has, and the conversion rounds them. */
static real square_root(real x) {
    enum { ROOT_BITS = PRECISION + 3 };
    if (is_zero_or_not_finite(x))
        return x + x;
    struct parts parts = take_apart(x);
    uint128 unread = parts.exponent & 1 ? parts.digits : parts.digits >> 1, bits = 0, rest = 0;
    for (int i = 0; i < ROOT_BITS; i++, unread <<= 2) {
        rest = rest << 2 | unread >> (DIGIT_BITS - 2);
        uint128 trial = bits << 2 | 1;
        bits = bits << 1 | (rest >= trial);
        if (rest >= trial)
            rest -= trial;
    }
    return (real)(bits | (rest != 0)) * power_of_two((parts.exponent >> 1) + 1 - ROOT_BITS);
}
