/* The calls that sample.c makes with our library, and that judge.c repeats with the host's. */
#pragma once
#define _GNU_SOURCE 1
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each entry has a name, the number of arguments, the expression, and the range that matters most.
 * In an expression `f(name)` is that function of the type `real`, and `n` takes an integer result. */
#define APPROXIMATE(ENTRY, f)                                                                                \
    ENTRY(acos, 1, f(acos)(x), -1, 1)                                                                        \
    ENTRY(asin, 1, f(asin)(x), -1, 1)                                                                        \
    ENTRY(atan, 1, f(atan)(x), -3, 3)                                                                        \
    ENTRY(atan2, 2, f(atan2)(x, y), -3, 3)                                                                   \
    ENTRY(cos, 1, f(cos)(x), -7, 7)                                                                          \
    ENTRY(sin, 1, f(sin)(x), -7, 7)                                                                          \
    ENTRY(tan, 1, f(tan)(x), -7, 7)                                                                          \
    ENTRY(acosh, 1, f(acosh)(x), 1, 3)                                                                       \
    ENTRY(asinh, 1, f(asinh)(x), -2, 2)                                                                      \
    ENTRY(atanh, 1, f(atanh)(x), -1, 1)                                                                      \
    ENTRY(cosh, 1, f(cosh)(x), -3, 3)                                                                        \
    ENTRY(sinh, 1, f(sinh)(x), -1, 1)                                                                        \
    ENTRY(tanh, 1, f(tanh)(x), -1, 1)                                                                        \
    ENTRY(exp, 1, f(exp)(x), -5, 5)                                                                          \
    ENTRY(exp2, 1, f(exp2)(x), -5, 5)                                                                        \
    ENTRY(expm1, 1, f(expm1)(x), -1, 1)                                                                      \
    ENTRY(log, 1, f(log)(x), 0, 3)                                                                           \
    ENTRY(log10, 1, f(log10)(x), 0, 3)                                                                       \
    ENTRY(log1p, 1, f(log1p)(x), -1, 2)                                                                      \
    ENTRY(log2, 1, f(log2)(x), 0, 3)                                                                         \
    ENTRY(cbrt, 1, f(cbrt)(x), -9, 9)                                                                        \
    ENTRY(hypot, 2, f(hypot)(x, y), -3, 3)                                                                   \
    ENTRY(pow, 2, f(pow)(x, y), 0, 9)                                                                        \
    ENTRY(erf, 1, f(erf)(x), -3, 3)                                                                          \
    ENTRY(erfc, 1, f(erfc)(x), -1, 10)                                                                       \
    ENTRY(lgamma, 1, f(lgamma)(x), -6, 4)                                                                    \
    ENTRY(tgamma, 1, f(tgamma)(x), -12, 12)

#define EXACT(ENTRY, f)                                                                                      \
    ENTRY(sqrt, 1, f(sqrt)(x), 0, 9)                                                                         \
    ENTRY(fabs, 1, f(fabs)(x), -9, 9)                                                                        \
    ENTRY(ceil, 1, f(ceil)(x), -9, 9)                                                                        \
    ENTRY(floor, 1, f(floor)(x), -9, 9)                                                                      \
    ENTRY(trunc, 1, f(trunc)(x), -9, 9)                                                                      \
    ENTRY(round, 1, f(round)(x), -9, 9)                                                                      \
    ENTRY(rint, 1, f(rint)(x), -9, 9)                                                                        \
    ENTRY(nearbyint, 1, f(nearbyint)(x), -9, 9)                                                              \
    ENTRY(lrint, 1, f(lrint)(x), -9, 9)                                                                      \
    ENTRY(llrint, 1, f(llrint)(x), -9, 9)                                                                    \
    ENTRY(lround, 1, f(lround)(x), -9, 9)                                                                    \
    ENTRY(llround, 1, f(llround)(x), -9, 9)                                                                  \
    ENTRY(frexp, 1, f(frexp)(x, n), -9, 9)                                                                   \
    ENTRY(ilogb, 1, f(ilogb)(x), -9, 9)                                                                      \
    ENTRY(logb, 1, f(logb)(x), -9, 9)                                                                        \
    ENTRY(modf, 1, f(modf)(x, &y), -9, 9)                                                                    \
    ENTRY(modf_whole, 1, (f(modf)(x, &y), y), -9, 9)                                                         \
    ENTRY(ldexp, 2, f(ldexp)(x, isless(f(fabs)(y), 1e9f) ? (int)y : 0), -1100, 1100)                         \
    ENTRY(scalbln, 2, f(scalbln)(x, isless(f(fabs)(y), 9e18f) ? (long)y : 0), -160, 160)                     \
    ENTRY(fmod, 2, f(fmod)(x, y), -9, 9)                                                                     \
    ENTRY(remainder, 2, f(remainder)(x, y), -9, 9)                                                           \
    ENTRY(remquo, 2, (f(remquo)(x, y, n), *n %= 8), -9, 9)                                                   \
    ENTRY(copysign, 2, f(copysign)(x, y), -9, 9)                                                             \
    ENTRY(nextafter, 2, f(nextafter)(x, y), -9, 9)                                                           \
    ENTRY(nexttoward, 2, f(nexttoward)(x, y * (1 + LDBL_EPSILON)), -9, 9)                                    \
    ENTRY(fdim, 2, f(fdim)(x, y), -9, 9)                                                                     \
    ENTRY(fmax, 2, x == y ? 0 : f(fmax)(x, y), -9, 9)                                                        \
    ENTRY(fmin, 2, x == y ? 0 : f(fmin)(x, y), -9, 9)                                                        \
    ENTRY(gamma_sign, 1, (f(lgamma)(x), signgam), -9, 9)                                                     \
    ENTRY(fma, 3, f(fma)(x, y, z), -9, 9)

#define FUNCTIONS(ENTRY, f) APPROXIMATE(ENTRY, f) EXACT(ENTRY, f)

#define AS_NUMBER(name, arity, call, low, high) CALL_##name,
enum function { FUNCTIONS(AS_NUMBER, ) FUNCTION_COUNT, FIRST_EXACT = CALL_sqrt };

#define AS_DESCRIPTION(name, arity, call, low, high) {#name, arity, low, high},
static const struct {
    const char *name;
    int arity, low, high;
} functions[] = {FUNCTIONS(AS_DESCRIPTION, )};

enum format { FLOAT, DOUBLE, EXTENDED, FORMAT_COUNT };

static const struct {
    const char *suffix;
    int precision, max_exponent;
} formats[] = {{"f", 24, 127}, {"", 53, 1023}, {"l", LDBL_MANT_DIG, 16383}};

struct call {
    long double x, y, z, result;
    int function, format, rounding, integer, error, flags;
};

#define AS_CASE(name, arity, call, low, high)                                                                \
    case CALL_##name:                                                                                        \
        return call;

#define DEFINE_CALLER(caller, real, f)                                                                       \
    static __attribute__((noinline)) long double caller(int function, real x, real y, real z, int *n) {      \
        switch (function) { FUNCTIONS(AS_CASE, f) }                                                          \
        abort();                                                                                             \
    }

#define WITH_F(name) name##f
#define PLAIN(name) name
#define WITH_L(name) name##l
DEFINE_CALLER(call_float, float, WITH_F)
DEFINE_CALLER(call_double, double, PLAIN)
DEFINE_CALLER(call_extended, long double, WITH_L)

/* Fills in the outcome. The arguments are already numbers of the call's format. */
static void make_call(struct call *call) {
    call->integer = 0;
    fesetround(call->rounding);
    feclearexcept(FE_ALL_EXCEPT);
    errno = 0;
    if (call->format == FLOAT)
        call->result = call_float(call->function, call->x, call->y, call->z, &call->integer);
    else if (call->format == DOUBLE)
        call->result = call_double(call->function, call->x, call->y, call->z, &call->integer);
    else
        call->result = call_extended(call->function, call->x, call->y, call->z, &call->integer);
    call->error = errno;
    call->flags = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    fesetround(FE_TONEAREST);
}
