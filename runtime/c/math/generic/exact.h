/* Errors, scaling, rounding to integers, neighbours and comparisons: all that approximates nothing. */
#pragma once
#include "libc/number/payload.h"

/* Below 2^NEGLIGIBLE_SQUARE in size, x^2 is lost beside 1. */
enum { NEGLIGIBLE_SQUARE = -(PRECISION / 2 + 2) };

INLINE real absolute(real x) {
    return NAME(fabs)(x);
}

INLINE real with_sign(real size, real sign) {
    return NAME(copysign)(size, sign);
}

/* For an exponent of the normal range. */
INLINE real power_of_two(int exponent) {
    return compose(exponent, 0);
}

/* The four errors do real arithmetic, which raises the flag and honours the rounding mode. */

RARE real domain_error(void) {
    volatile real zero = 0;
    errno = EDOM;
    return absolute(zero / zero);
}

RARE real pole_error(real sign) {
    volatile real zero = 0;
    errno = ERANGE;
    return with_sign(1, sign) / zero;
}

RARE real overflow(real sign) {
    volatile real huge = power_of_two(MAX_EXPONENT);
    errno = ERANGE;
    return with_sign(huge, sign) * huge;
}

RARE real underflow(real sign) {
    volatile real tiny = power_of_two(MIN_EXPONENT);
    errno = ERANGE;
    return with_sign(tiny, sign) * tiny;
}

/* The result for an argument outside the domain, where a NaN is no error. */
INLINE real outside_domain(real x) {
    return isnan(x) ? x + x : domain_error();
}

/* |x| = digits * 2^(exponent + 1 - DIGIT_BITS), where the top bit of `digits` is set. */
struct parts {
    real_digits digits;
    int exponent;
};

/* For a finite `x` other than zero. */
INLINE struct parts take_apart(real x) {
    int offset = 0;
    if (UNLIKELY(exponent_field(x) < MIN_EXPONENT)) {
        offset = PRECISION;
        x *= power_of_two(PRECISION);
    }
    return (struct parts){TOP_BIT | fraction_field(x) >> 1, exponent_field(x) - offset};
}

/* The number from 1 to 2 with these digits. */
INLINE real significand_of(struct parts x) {
    return compose(0, x.digits << 1);
}

INLINE bool is_zero_or_not_finite(real x) {
    return x == 0 || !isfinite(x);
}

real NAME(scalbln)(real x, long count) {
    if (is_zero_or_not_finite(x))
        return x + x;
    struct parts parts = take_apart(x);
    if (count > MAX_EXPONENT - parts.exponent)
        return overflow(x);
    if (count < MIN_EXPONENT - PRECISION - parts.exponent)
        return underflow(x);
    int exponent = parts.exponent + (int)count;
    if (exponent >= MIN_EXPONENT)
        return with_sign(compose(exponent, parts.digits << 1), x);
    /* One multiplication, so one rounding. */
    real result = with_sign(compose(exponent + PRECISION, parts.digits << 1), x) * power_of_two(-PRECISION);
    return result == 0 ? underflow(x) : result;
}

real NAME(scalbn)(real x, int count) {
    return NAME(scalbln)(x, count);
}

real NAME(ldexp)(real x, int count) {
    return NAME(scalbln)(x, count);
}

real NAME(frexp)(real x, int *exponent) {
    *exponent = 0;
    if (is_zero_or_not_finite(x))
        return x + x;
    struct parts parts = take_apart(x);
    *exponent = parts.exponent + 1;
    return with_sign(compose(-1, parts.digits << 1), x);
}

int NAME(ilogb)(real x) {
    if (!is_zero_or_not_finite(x))
        return take_apart(x).exponent;
    domain_error();
    return x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : INT_MAX;
}

real NAME(logb)(real x) {
    if (x == 0)
        return pole_error(-1);
    return isfinite(x) ? (real)take_apart(x).exponent : x * x;
}

real NAME(modf)(real x, real *whole) {
    *whole = NAME(trunc)(x);
    return with_sign(isinf(x) ? 0 : x - *whole, x);
}

real NAME(round)(real x) {
    real whole = NAME(trunc)(x);
    return isfinite(x) && absolute(x - whole) >= 0.5f ? whole + with_sign(1, x) : whole;
}

/* From 2^(PRECISION - 1) on there are only integers, so a sum that large rounds x in the current mode. */
real NAME(rint)(real x) {
    if (exponent_field(x) >= PRECISION - 1)
        return x;
    real shift = with_sign(power_of_two(PRECISION - 1), x);
    return with_sign(x + shift - shift, x);
}

real NAME(nearbyint)(real x) {
    real whole = NAME(trunc)(x);
    if (!isfinite(x) || whole == x)
        return whole;
    /* rint would raise the inexact flag. */
    int mode = fegetround();
    if (mode != FE_TONEAREST)
        return mode == FE_UPWARD ? NAME(ceil)(x) : mode == FE_DOWNWARD ? NAME(floor)(x) : whole;
    return absolute(x - whole) == 0.5f ? 2 * NAME(round)(x / 2) : NAME(round)(x);
}

/* Out of range, a conversion in C has no defined result. This gives that of the processor's instruction. */
static long long to_integer(real whole) {
    if (isgreaterequal(whole, -0x1p63f) && isless(whole, 0x1p63f))
        return (long long)whole;
    feraiseexcept(FE_INVALID);
#ifdef __aarch64__
    return isnan(whole) ? 0 : whole > 0 ? LLONG_MAX : LLONG_MIN;
#else
    return LLONG_MIN;
#endif
}

long NAME(lrint)(real x) {
    return to_integer(NAME(rint)(x));
}

long long NAME(llrint)(real x) {
    return to_integer(NAME(rint)(x));
}

long NAME(lround)(real x) {
    return to_integer(NAME(round)(x));
}

long long NAME(llround)(real x) {
    return to_integer(NAME(round)(x));
}

/* The next number after `x`, which is neither zero nor a NaN, away from zero or toward it. */
static real neighbour(real x, bool outward) {
    const real largest = compose(MAX_EXPONENT, ALL_DIGITS);
    if (isinf(x))
        return with_sign(largest, x);
    if (outward && absolute(x) == largest)
        return overflow(x) * INFINITY;
    struct parts parts = take_apart(x);
    int exponent = !outward && parts.digits == TOP_BIT ? parts.exponent - 1 : parts.exponent;
    real step = power_of_two(exponent < MIN_EXPONENT ? MIN_EXPONENT : exponent) * power_of_two(1 - PRECISION);
    real size = absolute(x) + (outward ? step : -step);
    if (!isnormal(size)) {
        errno = ERANGE;
        feraiseexcept(FE_UNDERFLOW | FE_INEXACT);
    }
    return with_sign(size, x);
}

real NAME(nexttoward)(real x, long double goal) {
    if (isunordered(x, goal))
        return x + (real)goal;
    if (x == goal)
        return (real)goal;
    if (x != 0)
        return neighbour(x, (x < goal) == (x > 0));
    feraiseexcept(FE_UNDERFLOW | FE_INEXACT);
    return power_of_two(MIN_EXPONENT) * power_of_two(1 - PRECISION) * (goal < 0 ? -1 : 1);
}

real NAME(nextafter)(real x, real goal) {
    return NAME(nexttoward)(x, goal);
}

real NAME(fmax)(real x, real y) {
    return isgreaterequal(x, y) || isnan(y) ? x : y;
}

real NAME(fmin)(real x, real y) {
    return islessequal(x, y) || isnan(y) ? x : y;
}

real NAME(fdim)(real x, real y) {
    if (islessequal(x, y))
        return 0;
    real difference = x - y;
    return isinf(difference) && isfinite(x) && isfinite(y) ? overflow(1) : difference;
}

/* Every format keeps the low bits of its significand first. */
real NAME(nan)(const char *tag) {
    union {
        uint64_t low_bits;
        real value;
    } number = {0};
    number.value = NAN;
    number.low_bits |= payload_of(tag, PRECISION);
    return number.value;
}

real NAME(sqrt)(real x) {
    return UNLIKELY(isless(x, 0)) ? domain_error() : square_root(x);
}
