/* pow, as exp(y log(x)) with the product in a pair, and exp10. */
#pragma once

/* From 2^POW_HUGE on, y takes every power but that of 1 out of range. Below 2^-POW_HUGE it gives 1. */
enum { POW_HUGE = PRECISION + 16 };

INLINE struct pair log_of_power(struct log_reduction x, real y) {
    struct pair log = precise_log_of(x), a = halves(log.high), b = halves(y);
    return (struct pair){a.high * b.high, a.high * b.low + (a.low + log.low) * y};
}

INLINE bool is_integer(real x) {
    return NAME(trunc)(x) == x;
}

INLINE bool is_odd(real x) {
    return is_integer(x) && !is_integer(x / 2);
}

RARE real pow_in_general(real x, real y) {
    if (y == 0 || x == 1)
        return 1;
    if (isunordered(x, y))
        return x + y;
    real size = absolute(x), sign = signbit(x) && is_odd(y) ? -1 : 1;
    bool grows = (size > 1) == (y > 0);
    if (x == 0 && grows && isfinite(y))
        return pole_error(sign);
    if (x < 0 && isfinite(x) && !is_integer(y))
        return domain_error();
    if (size == 1)
        return sign;
    if (is_zero_or_not_finite(x) || isinf(y))
        return with_sign(grows ? INFINITY : 0, sign);
    if (exponent_field(y) < -POW_HUGE)
        return 1;
    if (exponent_field(y) < POW_HUGE) {
        struct pair log = log_of_power(reduce_log_of(size), y);
        if (absolute(log.high) < EXP_LIMIT) {
            struct exponential e = exp_of_pair(log);
            return finish((struct exponential){scaled(e.value, sign), e.exponent});
        }
    }
    return grows ? overflow(sign) : underflow(sign);
}

real NAME(pow)(real x, real y) {
    if (UNLIKELY(!is_positive_and_normal(x) || (unsigned)(exponent_field(y) + POW_HUGE) >= 2 * POW_HUGE))
        return pow_in_general(x, y);
    struct pair log = log_of_power(reduce_log(exponent_field(x), fraction_field(x)), y);
    if (UNLIKELY(absolute(log.high) >= EXP_NORMAL_LIMIT))
        return pow_in_general(x, y);
    return finish_normal(exp_of_pair(log));
}

real NAME(exp10)(real x) {
    return NAME(pow)(10, x);
}
