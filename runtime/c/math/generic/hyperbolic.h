/* The hyperbolic functions and their inverses, by their defining formulas in pairs. */
#pragma once

/* From this size on, exp(-x) is lost beside exp(x). */
enum { ONE_SIDED = PRECISION / 2 };

/* exp(|x|) / 2 with the given sign, for a large `x` or a NaN. */
static real half_exp(real x, real sign) {
    if (!isfinite(x))
        return absolute(x) * sign;
    if (absolute(x) >= EXP_LIMIT)
        return overflow(sign);
    struct exponential e = exp_of(absolute(x));
    return finish((struct exponential){scaled(e.value, sign), e.exponent - 1});
}

real NAME(sinh)(real x) {
    if (exponent_field(x) < NEGLIGIBLE_SQUARE)
        return x;
    if (!isless(absolute(x), ONE_SIDED))
        return half_exp(x, with_sign(1, x));
    struct pair e = expm1_pair(absolute(x));
    return with_sign(0.5f, x) * add(e, divide(e, add(e, widen(1)))).high;
}

real NAME(cosh)(real x) {
    if (exponent_field(x) < NEGLIGIBLE_SQUARE)
        return 1;
    if (!isless(absolute(x), ONE_SIDED))
        return half_exp(x, 1);
    struct exponential e = exp_of(x);
    struct pair power = scaled(normalized(e.value), power_of_two(e.exponent));
    return 0.5f * add(power, divide(widen(1), power)).high;
}

real NAME(tanh)(real x) {
    if (exponent_field(x) < NEGLIGIBLE_SQUARE || isnan(x))
        return x;
    if (absolute(x) >= ONE_SIDED)
        return with_sign(1, x);
    struct pair e = expm1_pair(2 * absolute(x));
    return with_sign(rounded(divide(e, add(e, widen(2)))), x);
}

/* log(x + sqrt(x^2 + offset)), for a finite `x` that is not tiny. */
static real inverse_hyperbolic(real x, real offset) {
    if (exponent_field(x) > -NEGLIGIBLE_SQUARE)
        return add(log_of(reduce_log_of(x)), LN2).high;
    return log_pair(add(widen(x), root(add(exact_product(x, x), widen(offset))))).high;
}

real NAME(asinh)(real x) {
    if (exponent_field(x) < NEGLIGIBLE_SQUARE || !isfinite(x))
        return x;
    return with_sign(inverse_hyperbolic(absolute(x), 1), x);
}

real NAME(acosh)(real x) {
    if (!isgreaterequal(x, 1))
        return outside_domain(x);
    return isinf(x) ? x : inverse_hyperbolic(x, -1);
}

real NAME(atanh)(real x) {
    real size = absolute(x);
    if (exponent_field(x) < NEGLIGIBLE_SQUARE)
        return x;
    if (!isless(size, 1))
        return size == 1 ? pole_error(x) : outside_domain(x);
    return with_sign(0.5f, x) * log1p_pair(divide(widen(2 * size), ordered_sum(1, -size))).high;
}
