/* The long double functions, for the 80-bit format of the x87. */
#include "math/common.h"

typedef long double real;
typedef uint64_t real_digits;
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

/* These four are described in generic/interchange.h and generic/instructions.h. */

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

#include "math/generic/truncate.h"
#include "math/generic/pair.h"
#include "math/tables/extended.h"
#include "math/tables/extended_erf.h"
#include "math/tables/extended_gamma.h"
#include "math/generic/all.h"
