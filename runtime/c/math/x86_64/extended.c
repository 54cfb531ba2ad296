/* The long double functions, for the 80-bit format of the x87. */
#include "math/common.h"

typedef long double real;
#define NAME(name) name##l
enum { PRECISION = 64, MAX_EXPONENT = 16383 };

enum { SIGN_BIT = 0x8000 };

union encoding {
    real value;
    struct {
        /* Unlike the other formats, this one stores its leading bit. */
        uint64_t digits;
        uint16_t sign_and_exponent;
    } fields;
};

/* These four are described in generic/interchange.h. */

INLINE int exponent_field(real x) {
    return ((union encoding){x}.fields.sign_and_exponent & ~SIGN_BIT) - MAX_EXPONENT;
}

INLINE uint64_t fraction_field(real x) {
    return (union encoding){x}.fields.digits << 1;
}

INLINE real compose(int exponent, uint64_t fraction) {
    return (union encoding){.fields = {TOP_BIT | fraction >> 1, (uint16_t)(exponent + MAX_EXPONENT)}}.value;
}

INLINE real square_root(real x) {
    real root;
    __asm__("fldt %1; fsqrt; fstpt %0" : "=m"(root) : "m"(x));
    return root;
}

real copysignl(real x, real sign) {
    union encoding result = {x};
    result.fields.sign_and_exponent &= ~SIGN_BIT;
    result.fields.sign_and_exponent |= (union encoding){sign}.fields.sign_and_exponent & SIGN_BIT;
    return result.value;
}

real fabsl(real x) {
    return signbit(x) ? -x : x;
}

real truncl(real x) {
    int exponent = exponent_field(x);
    if (exponent >= PRECISION - 1)
        return x;
    return copysignl(exponent < 0 ? 0 : compose(exponent, fraction_field(x) & ~(UINT64_MAX >> exponent)), x);
}

real floorl(real x) {
    real whole = truncl(x);
    return isgreater(whole, x) ? whole - 1 : whole;
}

real ceill(real x) {
    return -floorl(-x);
}

#include "math/generic/pair.h"
#include "math/tables/extended.h"
#include "math/tables/extended_special.h"
#include "math/generic/all.h"
