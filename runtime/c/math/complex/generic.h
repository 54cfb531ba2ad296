/* The functions of <complex.h> for a type `real`, built on its real functions. Infinities, NaNs and signs of zero
 * follow Annex G. The inverse functions use the formulas of Kahan's "Branch Cuts for Complex Elementary Functions".
 *
 * The including file defines `real`, NAME for the suffix of its functions, and LIMIT for its names in <float.h>.
 */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>

typedef _Complex real number;

#define X(z) __real__(z)
#define Y(z) __imag__(z)
#define LN2 ((real)0.693147180559945309417232121458176568L)
#define HALF_PI ((real)1.570796326794896619231321691639751442L)
/* From here on, e^x may overflow while a product with it does not. */
#define LARGE_EXPONENT ((LIMIT(MAX_EXP) - 1) * LN2)

static number make(real x, real y) {
    return __builtin_complex(x, y);
}

static number times_i(number z) {
    return make(-Y(z), X(z));
}

static number over_i(number z) {
    return make(Y(z), -X(z));
}

/* Whether 1 means nothing beside it. */
static bool is_vast(number z) {
    return !(NAME(fabs)(X(z)) < 1 / LIMIT(EPSILON) && NAME(fabs)(Y(z)) < 1 / LIMIT(EPSILON));
}

real NAME(creal)(number z) {
    return X(z);
}

real NAME(cimag)(number z) {
    return Y(z);
}

number NAME(conj)(number z) {
    return ~z;
}

real NAME(cabs)(number z) {
    return NAME(hypot)(X(z), Y(z));
}

real NAME(carg)(number z) {
    return NAME(atan2)(Y(z), X(z));
}

number NAME(cproj)(number z) {
    return isinf(X(z)) || isinf(Y(z)) ? make(INFINITY, NAME(copysign)(0, Y(z))) : z;
}

number NAME(csqrt)(number z) {
    real x = X(z), y = Y(z), size = NAME(fmax)(NAME(fabs)(x), NAME(fabs)(y));
    if (isinf(y))
        return make(INFINITY, y);
    if (x == 0 && y == 0)
        return make(0, y);
    /* The root of a factor that brings the sum below into the normal range. */
    real root = size > LIMIT(MAX) / 4 ? 0.5 : size < 4 * LIMIT(MIN) ? 1 / LIMIT(EPSILON) : 1, scale = root * root;
    real larger = NAME(sqrt)((NAME(fabs)(x) * scale + NAME(hypot)(x * scale, y * scale)) / 2) / root;
    real smaller = NAME(fabs)(y) / (2 * larger);
    return x >= 0 ? make(larger, NAME(copysign)(smaller, y)) : make(smaller, NAME(copysign)(larger, y));
}

/* z * factor * e^x, for an x at which the power alone may overflow. */
static number grown(number z, real factor, real x) {
    real half = NAME(exp)(x / 2);
    return z * (factor * half) * half;
}

/* The cosine and the sine. */
static number turn(real angle) {
    return make(NAME(cos)(angle), NAME(sin)(angle));
}

number NAME(cexp)(number z) {
    real x = X(z), y = Y(z);
    if (y == 0)
        return make(NAME(exp)(x), y);
    if (isinf(x) && !isfinite(y))
        return x < 0 ? make(0, NAME(copysign)(0, y)) : make(x, y - y);
    return x > LARGE_EXPONENT ? grown(turn(y), 1, x) : turn(y) * NAME(exp)(x);
}

/* Adds `term` to `*sum`, and gives what rounding has lost. */
static real add_exactly(real *sum, real term) {
    real before = *sum, added = (*sum += term) - before;
    return (before - (*sum - added)) + (term - added);
}

/* x^2 + y^2 - 1, which may cancel to almost nothing. */
static real beyond_unit_circle(real x, real y) {
    real terms[] = {x * x, y * y, NAME(fma)(x, x, -(x * x)), NAME(fma)(y, y, -(y * y))}, sum = -1, lost = 0;
    for (int i = 0; i < 4; i++)
        lost += add_exactly(&sum, terms[i]);
    return sum + lost;
}

static real log_of_size(number z) {
    real x = NAME(fabs)(X(z)), y = NAME(fabs)(Y(z)), size = NAME(fmax)(x, y);
    if (size > 0.5 && size < 2)
        return NAME(log1p)(beyond_unit_circle(size, size == x ? y : x)) / 2;
    int shift = size > LIMIT(MAX) / 2 ? -1 : size < LIMIT(MIN) ? LIMIT(MANT_DIG) : 0;
    return NAME(log)(NAME(hypot)(NAME(scalbn)(x, shift), NAME(scalbn)(y, shift))) - shift * LN2;
}

number NAME(clog)(number z) {
    return make(log_of_size(z), NAME(carg)(z));
}

number NAME(cpow)(number base, number exponent) {
    return NAME(cexp)(exponent * NAME(clog)(base));
}

/* cosh z, or if `is_odd` sinh z. */
static number hyperbolic(number z, bool is_odd) {
    real x = X(z), y = Y(z), sign = NAME(copysign)(1, x);
    if (y == 0)
        return is_odd ? make(NAME(sinh)(x), y) : make(NAME(cosh)(x), sign * y);
    if (!isfinite(y) && (x == 0 || isinf(x)))
        return x == 0 && !is_odd ? make(y - y, 0) : make(is_odd ? x : INFINITY, y - y);
    number unit = turn(y);
    bool is_large = NAME(fabs)(x) > LARGE_EXPONENT;
    real even = is_large ? 1 : NAME(cosh)(x), odd = is_large ? sign : NAME(sinh)(x);
    number result = is_odd ? make(odd * X(unit), even * Y(unit)) : make(even * X(unit), odd * Y(unit));
    return is_large ? grown(result, 0.5, NAME(fabs)(x)) : result;
}

number NAME(ccosh)(number z) {
    return hyperbolic(z, false);
}

number NAME(csinh)(number z) {
    return hyperbolic(z, true);
}

number NAME(ctanh)(number z) {
    real x = X(z), y = Y(z);
    if (y == 0)
        return make(NAME(tanh)(x), y);
    if (!isfinite(y))
        return isinf(x) ? make(NAME(copysign)(1, x), NAME(copysign)(0, y)) : make(x == 0 ? x : y - y, y - y);
    number unit = turn(y);
    if (NAME(fabs)(x) > LIMIT(MANT_DIG))
        return make(NAME(copysign)(1, x), 4 * X(unit) * Y(unit) * NAME(exp)(-2 * NAME(fabs)(x)));
    real odd = NAME(sinh)(x);
    return make(odd * NAME(cosh)(x), X(unit) * Y(unit)) / (odd * odd + X(unit) * X(unit));
}

number NAME(ccos)(number z) {
    return NAME(ccosh)(times_i(z));
}

number NAME(csin)(number z) {
    return over_i(NAME(csinh)(times_i(z)));
}

number NAME(ctan)(number z) {
    return over_i(NAME(ctanh)(times_i(z)));
}

/* The imaginary part of the arcsine, given the roots of 1 - z and 1 + z. */
static real height(number z, number below, number above) {
    if (is_vast(z))
        return NAME(copysign)(log_of_size(z) + LN2, Y(z));
    return NAME(asinh)(X(below) * Y(above) - Y(below) * X(above));
}

number NAME(casin)(number z) {
    number below = NAME(csqrt)(1 - z), above = NAME(csqrt)(1 + z);
    real across = is_vast(z) ? NAME(fabs)(Y(z)) : X(below) * X(above) - Y(below) * Y(above);
    return make(X(z) == 0 ? X(z) : NAME(atan2)(X(z), across), height(z, below, above));
}

number NAME(cacos)(number z) {
    number below = NAME(csqrt)(1 - z), above = NAME(csqrt)(1 + z);
    real angle = is_vast(z) ? NAME(atan2)(NAME(fabs)(Y(z)), X(z)) : 2 * NAME(atan2)(X(below), X(above));
    return make(X(z) == 0 ? HALF_PI : angle, -height(z, below, above));
}

number NAME(casinh)(number z) {
    return times_i(NAME(casin)(over_i(z)));
}

number NAME(cacosh)(number z) {
    number arc = NAME(cacos)(z);
    return make(NAME(fabs)(Y(arc)), NAME(copysign)(X(arc), Y(z)));
}

number NAME(catanh)(number z) {
    real x = NAME(fabs)(X(z)), y = Y(z), size;
    if (x == 0)
        return make(X(z), NAME(atan)(y));
    if (isinf(x) || isinf(y))
        return make(NAME(copysign)(0, X(z)), isnan(y) ? y : NAME(copysign)(HALF_PI, y));
    if (is_vast(z)) {
        real half = NAME(hypot)(x / 2, y / 2);
        return make(X(z) / half / half / 4, isnan(half) ? half : NAME(copysign)(HALF_PI, y));
    }
    if (x == 1 && NAME(fabs)(y) < LIMIT(EPSILON))
        size = (LN2 - NAME(log)(NAME(fabs)(y))) / 2;
    else
        size = NAME(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    real inside = 0 - beyond_unit_circle(NAME(fmax)(x, NAME(fabs)(y)), NAME(fmin)(x, NAME(fabs)(y)));
    return make(NAME(copysign)(size, X(z)), NAME(atan2)(2 * y, inside) / 2);
}

number NAME(catan)(number z) {
    return over_i(NAME(catanh)(times_i(z)));
}
