/* Conversions to and from binary128, under the names that compilers call. */
#include "support/soft_float.h"

#define FLOAT_CONVERSIONS(real, integer, format, extend, truncate)                                           \
    _Float128 extend(real a) {                                                                               \
        return pack_quad(unpack((union { real value; integer bits; }){a}.bits, format));                     \
    }                                                                                                        \
    real truncate(_Float128 a) {                                                                             \
        return (union { integer bits; real value; }){(integer)pack(unpack_quad(a), format)}.value;           \
    }

FLOAT_CONVERSIONS(float, uint32_t, SINGLE, __extendsftf2, __trunctfsf2)
FLOAT_CONVERSIONS(double, uint64_t, DOUBLE, __extenddftf2, __trunctfdf2)
FLOAT_CONVERSIONS(_Float16, uint16_t, HALF, __extendhftf2, __trunctfhf2)

#if __LDBL_MANT_DIG__ == 64
/* The x87's format is an IEEE one, but that it stores the leading digit. */
#define EXTENDED ((struct format){64, 15})
#define LEADING_DIGIT ((uint64_t)1 << 63)

union extended {
    long double value;
    struct {
        uint64_t digits;
        uint16_t sign_and_exponent;
    };
};

_Float128 __extendxftf2(long double a) {
    union extended stored = {a};
    return pack_quad(unpack((uint128)stored.sign_and_exponent << 63 | (stored.digits & ~LEADING_DIGIT), EXTENDED));
}

long double __trunctfxf2(_Float128 a) {
    uint128 bits = pack(unpack_quad(a), EXTENDED);
    union extended stored = {.digits = (uint64_t)bits & ~LEADING_DIGIT, .sign_and_exponent = (uint16_t)(bits >> 63)};
    if (stored.sign_and_exponent & 0x7fff)
        stored.digits |= LEADING_DIGIT;
    return stored.value;
}

_Float16 __truncxfhf2(long double a) {
    return __trunctfhf2(__extendxftf2(a));
}
#endif

static _Float128 from_integer(uint128 value, bool negative) {
    return pack_quad(normalized(negative, negative ? -value : value, 127));
}

/* Out of range the result saturates, as the hardware's does. */
static uint128 to_integer(_Float128 x, int bits, bool is_signed) {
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
    _Float128 __float##mode##tf(integer a) {                                                                 \
        return from_integer(a, a < 0);                                                                       \
    }                                                                                                        \
    _Float128 __floatun##mode##tf(unsigned integer a) {                                                      \
        return from_integer(a, false);                                                                       \
    }                                                                                                        \
    integer __fixtf##mode(_Float128 a) {                                                                     \
        return (integer)to_integer(a, 8 * sizeof(integer), true);                                            \
    }                                                                                                        \
    unsigned integer __fixunstf##mode(_Float128 a) {                                                         \
        return (unsigned integer)to_integer(a, 8 * sizeof(integer), false);                                  \
    }

INTEGER_CONVERSIONS(si, int)
INTEGER_CONVERSIONS(di, long long)
INTEGER_CONVERSIONS(ti, __int128)
