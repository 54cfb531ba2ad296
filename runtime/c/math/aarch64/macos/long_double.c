/* The long double functions where a long double is a double. */
#include "math/common.h"

typedef long double real;

#define OF_ONE(result, name) \
    result name##l(real x) { return name(x); }
#define OF_TWO(name, second) \
    real name##l(real x, second y) { return name(x, y); }

OF_ONE(real, acos) OF_ONE(real, asin) OF_ONE(real, atan) OF_ONE(real, cos) OF_ONE(real, sin) OF_ONE(real, tan)
OF_ONE(real, acosh) OF_ONE(real, asinh) OF_ONE(real, atanh)
OF_ONE(real, cosh) OF_ONE(real, sinh) OF_ONE(real, tanh)
OF_ONE(real, exp) OF_ONE(real, exp2) OF_ONE(real, exp10) OF_ONE(real, expm1)
OF_ONE(real, log) OF_ONE(real, log10) OF_ONE(real, log1p) OF_ONE(real, log2) OF_ONE(real, logb)
OF_ONE(real, cbrt) OF_ONE(real, fabs) OF_ONE(real, sqrt)
OF_ONE(real, erf) OF_ONE(real, erfc) OF_ONE(real, lgamma) OF_ONE(real, tgamma)
OF_ONE(real, ceil) OF_ONE(real, floor) OF_ONE(real, nearbyint)
OF_ONE(real, rint) OF_ONE(real, round) OF_ONE(real, trunc)
OF_ONE(int, ilogb) OF_ONE(long, lrint) OF_ONE(long, lround)
OF_ONE(long long, llrint) OF_ONE(long long, llround)

OF_TWO(atan2, real) OF_TWO(hypot, real) OF_TWO(pow, real) OF_TWO(fmod, real) OF_TWO(remainder, real)
OF_TWO(copysign, real) OF_TWO(nextafter, real) OF_TWO(nexttoward, real)
OF_TWO(fdim, real) OF_TWO(fmax, real) OF_TWO(fmin, real)
OF_TWO(frexp, int *) OF_TWO(ldexp, int) OF_TWO(scalbn, int) OF_TWO(scalbln, long)

real fmal(real x, real y, real z) {
    return fma(x, y, z);
}

real remquol(real x, real y, int *quotient) {
    return remquo(x, y, quotient);
}

real nanl(const char *payload) {
    return nan(payload);
}

real lgammal_r(real x, int *sign) {
    return lgamma_r(x, sign);
}

real modfl(real x, real *whole) {
    double part, fraction = modf(x, &part);
    *whole = part;
    return fraction;
}

void sincosl(real x, real *sine, real *cosine) {
    double results[2];
    sincos(x, &results[0], &results[1]);
    *sine = results[0];
    *cosine = results[1];
}
