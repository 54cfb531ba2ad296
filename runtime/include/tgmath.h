/* Type-generic mathematics. An integer argument counts as a double. */
#pragma once
#include <complex.h>
#include <math.h>

#define __REAL(x) _Generic((x), float: 0.0f, long double: 0.0L, default: 0.0)
#define __CHOOSE(name, sample) _Generic(sample, float: name##f, long double: name##l, default: name)

/* The same where an argument may be complex. */
#define __PART(x) __REAL(__real__(x))
#define __EITHER(real_name, complex_name, sample, sum) \
    __builtin_choose_expr(__builtin_classify_type(sum) != __builtin_classify_type(_Complex_I), \
                          __CHOOSE(real_name, sample), __CHOOSE(complex_name, sample))

#define acos(x) __EITHER(acos, cacos, __PART(x), x)(x)
#define acosh(x) __EITHER(acosh, cacosh, __PART(x), x)(x)
#define asin(x) __EITHER(asin, casin, __PART(x), x)(x)
#define asinh(x) __EITHER(asinh, casinh, __PART(x), x)(x)
#define atan(x) __EITHER(atan, catan, __PART(x), x)(x)
#define atanh(x) __EITHER(atanh, catanh, __PART(x), x)(x)
#define cos(x) __EITHER(cos, ccos, __PART(x), x)(x)
#define cosh(x) __EITHER(cosh, ccosh, __PART(x), x)(x)
#define exp(x) __EITHER(exp, cexp, __PART(x), x)(x)
#define log(x) __EITHER(log, clog, __PART(x), x)(x)
#define sin(x) __EITHER(sin, csin, __PART(x), x)(x)
#define sinh(x) __EITHER(sinh, csinh, __PART(x), x)(x)
#define sqrt(x) __EITHER(sqrt, csqrt, __PART(x), x)(x)
#define tan(x) __EITHER(tan, ctan, __PART(x), x)(x)
#define tanh(x) __EITHER(tanh, ctanh, __PART(x), x)(x)
#define fabs(x) __EITHER(fabs, cabs, __PART(x), x)(x)
#define pow(x, y) __EITHER(pow, cpow, __PART(x) + __PART(y), (x) + (y))(x, y)

#define carg(x) __CHOOSE(carg, __PART(x))(x)
#define cimag(x) __CHOOSE(cimag, __PART(x))(x)
#define conj(x) __CHOOSE(conj, __PART(x))(x)
#define cproj(x) __CHOOSE(cproj, __PART(x))(x)
#define creal(x) __CHOOSE(creal, __PART(x))(x)

#define cbrt(x) __CHOOSE(cbrt, __REAL(x))(x)
#define ceil(x) __CHOOSE(ceil, __REAL(x))(x)
#define erf(x) __CHOOSE(erf, __REAL(x))(x)
#define erfc(x) __CHOOSE(erfc, __REAL(x))(x)
#define exp2(x) __CHOOSE(exp2, __REAL(x))(x)
#define expm1(x) __CHOOSE(expm1, __REAL(x))(x)
#define floor(x) __CHOOSE(floor, __REAL(x))(x)
#define ilogb(x) __CHOOSE(ilogb, __REAL(x))(x)
#define lgamma(x) __CHOOSE(lgamma, __REAL(x))(x)
#define llrint(x) __CHOOSE(llrint, __REAL(x))(x)
#define llround(x) __CHOOSE(llround, __REAL(x))(x)
#define log10(x) __CHOOSE(log10, __REAL(x))(x)
#define log1p(x) __CHOOSE(log1p, __REAL(x))(x)
#define log2(x) __CHOOSE(log2, __REAL(x))(x)
#define logb(x) __CHOOSE(logb, __REAL(x))(x)
#define lrint(x) __CHOOSE(lrint, __REAL(x))(x)
#define lround(x) __CHOOSE(lround, __REAL(x))(x)
#define nearbyint(x) __CHOOSE(nearbyint, __REAL(x))(x)
#define rint(x) __CHOOSE(rint, __REAL(x))(x)
#define round(x) __CHOOSE(round, __REAL(x))(x)
#define tgamma(x) __CHOOSE(tgamma, __REAL(x))(x)
#define trunc(x) __CHOOSE(trunc, __REAL(x))(x)

#define atan2(x, y) __CHOOSE(atan2, __REAL(x) + __REAL(y))(x, y)
#define copysign(x, y) __CHOOSE(copysign, __REAL(x) + __REAL(y))(x, y)
#define fdim(x, y) __CHOOSE(fdim, __REAL(x) + __REAL(y))(x, y)
#define fmax(x, y) __CHOOSE(fmax, __REAL(x) + __REAL(y))(x, y)
#define fmin(x, y) __CHOOSE(fmin, __REAL(x) + __REAL(y))(x, y)
#define fmod(x, y) __CHOOSE(fmod, __REAL(x) + __REAL(y))(x, y)
#define hypot(x, y) __CHOOSE(hypot, __REAL(x) + __REAL(y))(x, y)
#define nextafter(x, y) __CHOOSE(nextafter, __REAL(x) + __REAL(y))(x, y)
#define remainder(x, y) __CHOOSE(remainder, __REAL(x) + __REAL(y))(x, y)
#define remquo(x, y, quotient) __CHOOSE(remquo, __REAL(x) + __REAL(y))(x, y, quotient)
#define fma(x, y, z) __CHOOSE(fma, __REAL(x) + __REAL(y) + __REAL(z))(x, y, z)

/* The second argument of these has one type in all three functions. */
#define frexp(x, y) __CHOOSE(frexp, __REAL(x))(x, y)
#define ldexp(x, y) __CHOOSE(ldexp, __REAL(x))(x, y)
#define nexttoward(x, y) __CHOOSE(nexttoward, __REAL(x))(x, y)
#define scalbln(x, y) __CHOOSE(scalbln, __REAL(x))(x, y)
#define scalbn(x, y) __CHOOSE(scalbn, __REAL(x))(x, y)
