/* Conversions to and from binary128, under the names that compilers call. */
#include "support/soft_float.h"

#define FLOAT_CONVERSIONS(real, integer, format, extend, truncate)                                           \
    long double extend(real a) {                                                                             \
        return pack_quad(unpack((union { real value; integer bits; }){a}.bits, format));                     \
    }                                                                                                        \
    real truncate(long double a) {                                                                           \
        return (union { integer bits; real value; }){(integer)pack(unpack_quad(a), format)}.value;           \
    }

FLOAT_CONVERSIONS(float, uint32_t, SINGLE, __extendsftf2, __trunctfsf2)
FLOAT_CONVERSIONS(double, uint64_t, DOUBLE, __extenddftf2, __trunctfdf2)

static long double from_integer(uint128 value, bool negative) {
    return pack_quad(normalized(negative, negative ? -value : value, 127));
}

/* Out of range the result saturates, as the hardware's does. */
static uint128 to_integer(long double x, int bits, bool is_signed) {
    struct number a = unpack_quad(x);
    uint128 largest = ~(uint128)0 >> (128 - bits + is_signed);
    uint128 limit = !a.negative ? largest : is_signed ? largest + 1 : 0;
    uint128 size = a.exponent < 0 || a.exponent > 127 ? 0 : a.digits >> (127 - a.exponent);
    if (a.kind > FINITE || a.exponent > 127 || size > limit) {
        feraiseexcept(FE_INVALID);
        size = limit;
    } else if (a.exponent < 0 ? a.kind == FINITE : a.digits << a.exponent << 1 != 0) {
        feraiseexcept(FE_INEXACT);
    }
    return a.negative ? -size : size;
}

#define INTEGER_CONVERSIONS(mode, integer)                                                                   \
    long double __float##mode##tf(integer a) {                                                               \
        return from_integer(a, a < 0);                                                                       \
    }                                                                                                        \
    long double __floatun##mode##tf(unsigned integer a) {                                                    \
        return from_integer(a, false);                                                                       \
    }                                                                                                        \
    integer __fixtf##mode(long double a) {                                                                   \
        return (integer)to_integer(a, 8 * sizeof(integer), true);                                            \
    }                                                                                                        \
    unsigned integer __fixunstf##mode(long double a) {                                                       \
        return (unsigned integer)to_integer(a, 8 * sizeof(integer), false);                                  \
    }

INTEGER_CONVERSIONS(si, int)
INTEGER_CONVERSIONS(di, long long)
INTEGER_CONVERSIONS(ti, __int128)
