/* erf and erfc. Below 1/2 erf is a polynomial. From there on erfc is exp(-x^2) times a slow function. */
#pragma once

/* For |x| <= 1/2, not tiny. */
static struct pair erf_near_zero(real x) {
    struct pair slope = add(scaled(INVERSE_ROOT_PI, 2), widen(x * x * erf_tail(x * x)));
    return multiply(slope, widen(x));
}

/* erfc(x) exp(x^2), for x >= 1/2. */
static struct pair erfc_factor(real x) {
    if (x >= 8) {
        real u = 1 / (x * x);
        return divide(add(INVERSE_ROOT_PI, widen(u * erfc_far_tail(u))), widen(x));
    }
    int piece = 4 * (exponent_field(x) + 1) + (int)(fraction_field(x) >> (DIGIT_BITS - 2));
    real t = x - erfc_table[piece].centre;
    real slope = evaluate(erfc_table[piece].slope, COUNT(erfc_table[piece].slope), t);
    return add(erfc_table[piece].value, exact_product(t, slope));
}

/* For x >= 1/2, with x^2 within EXP_LIMIT. */
static struct exponential erfc_of(real x) {
    struct exponential e = exp_of_pair(exact_product(-x, x));
    return (struct exponential){multiply(normalized(e.value), erfc_factor(x)), e.exponent};
}

/* whole - erfc(x), for x >= 1/2. */
static real less_erfc(real whole, real x) {
    if (x >= (PRECISION <= 64 ? 8 : 9))
        return whole;
    struct exponential e = erfc_of(x);
    return subtract(widen(whole), scaled(e.value, power_of_two(e.exponent))).high;
}

real NAME(erf)(real x) {
    if (isnan(x) || x == 0)
        return x + x;
    if (exponent_field(x) < NEGLIGIBLE_SQUARE - 4) {
        /* Scaled, so that the low part of the product does not underflow. */
        struct pair large = multiply(INVERSE_ROOT_PI, widen(x * power_of_two(4 * PRECISION)));
        return rounded(large) * power_of_two(1 - 4 * PRECISION);
    }
    return absolute(x) < 0.5f ? rounded(erf_near_zero(x)) : with_sign(less_erfc(1, absolute(x)), x);
}

real NAME(erfc)(real x) {
    if (isnan(x) || exponent_field(x) < -PRECISION - 2)
        return 1 - x;
    if (absolute(x) < 0.5f)
        return subtract(widen(1), erf_near_zero(x)).high;
    if (x < 0)
        return less_erfc(2, -x);
    if (x >= square_root(EXP_LIMIT))
        return isinf(x) ? 0 : underflow(1);
    return finish(erfc_of(x));
}
