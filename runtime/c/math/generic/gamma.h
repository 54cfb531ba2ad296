/* lgamma and tgamma.
 *
 * Stirling's series gives log(gamma) from 10 on. gamma(x + 1) = x gamma(x) leads there from smaller
 * arguments, and the reflection formula from negative ones. Where lgamma is nearly zero those terms cancel,
 * so each of its zeros has an expansion of its own.
 */
#pragma once

enum { STIRLING_START = 10 };

/* Nearer to zero than this, a result of lgamma comes from the expansion. */
#define LGAMMA_SMALL 0x1p-5f

static struct pair stirling(struct pair x) {
    real inverse = 1 / x.high, square = inverse * inverse;
    struct pair leading = subtract(multiply(add(x, widen(-0.5f)), log_pair(x)), x);
    struct pair series = add(divide(TWELFTH, x), widen(inverse * square * stirling_tail(square)));
    return add(leading, add(LOG_ROOT_TWO_PI, series));
}

/* gamma(x) = exp(log) * factor. */
struct gamma {
    struct pair log, factor;
};

/* For an `x` that is neither a pole, nor tiny, nor huge. */
static struct gamma gamma_of(real x) {
    struct pair shifted = widen(absolute(x)), product = widen(1);
    for (; shifted.high < STIRLING_START; shifted = add(shifted, widen(1)))
        product = multiply(product, shifted);
    if (x > 0)
        return (struct gamma){stirling(shifted), divide(widen(1), product)};
    struct pair reflection = divide(PI, multiply(sin_pi(x), widen(-x)));
    return (struct gamma){negated(stirling(shifted)), multiply(reflection, product)};
}

/* Below this size, gamma(x) is 1 / x. */
INLINE bool is_beside_pole_at_zero(real x) {
    return exponent_field(x) < -PRECISION - 8;
}

real NAME(tgamma)(real x) {
    if (isnan(x) || x == INFINITY)
        return x + x;
    if (x < 0 && is_integer(x))
        return domain_error();
    if (is_beside_pole_at_zero(x)) {
        real inverse = 1 / x;
        return x == 0 ? pole_error(x) : isinf(inverse) ? overflow(x) : inverse;
    }
    /* Far enough for any result to be out of range, and near enough for exp's reduction to stay exact. */
    if (absolute(x) > MAX_EXPONENT / 8 + 80)
        return x > 0 ? overflow(1) : underflow(sin_pi(x).high);
    struct gamma gamma = gamma_of(x);
    struct exponential e = exp_of_pair(gamma.log);
    return finish((struct exponential){multiply(normalized(e.value), gamma.factor), e.exponent});
}

static real lgamma_near_zero(real x) {
    int index = x > 0 ? x > 1.5f : (int)(-2 * x) - 2;
    struct pair distance = subtract(widen(x - lgamma_zeros[index].head), lgamma_zeros[index].rest);
    if (distance.high == 0)
        return 0;
    struct pair u = multiply(distance, lgamma_zeros[index].slope);
    real curve = evaluate(lgamma_zeros[index].curve, COUNT(lgamma_zeros[index].curve), u.high);
    return -log1p_pair(add(u, widen(u.high * u.high * curve))).high;
}

/* x (log(x) - 1), beside which the other terms are lost. */
static real lgamma_of_huge(real x) {
    struct parts parts = take_apart(x);
    struct pair product = multiply(add(log_pair(widen(x)), widen(-1)), widen(significand_of(parts)));
    return NAME(scalbn)(rounded(product), parts.exponent);
}

#define REENTRANT(name) REENTRANT_NAME(name)
#define REENTRANT_NAME(name) name##_r

real REENTRANT(NAME(lgamma))(real x, int *sign) {
    *sign = 1;
    if (!isfinite(x))
        return x * x;
    if (is_beside_pole_at_zero(x)) {
        *sign = signbit(x) ? -1 : 1;
        return -NAME(log)(absolute(x));
    }
    if (x < 0 && is_integer(x))
        return pole_error(1);
    if (exponent_field(x) > PRECISION + 8)
        return lgamma_of_huge(x);
    struct gamma gamma = gamma_of(x);
    *sign = gamma.factor.high < 0 ? -1 : 1;
    real result = add(gamma.log, log_pair(normalized(scaled(gamma.factor, *sign)))).high;
    return absolute(result) < LGAMMA_SMALL ? lgamma_near_zero(x) : result;
}

real NAME(lgamma)(real x) {
    return REENTRANT(NAME(lgamma))(x, &signgam);
}
