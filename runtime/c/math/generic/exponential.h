/* exp, exp2 and expm1.
 *
 * With x = n log(2) / 128 + r, exp(x) is a power of two, times a table's entry, times exp(r) for a tiny r.
 */
#pragma once

enum { EXP_STEP_BITS = 7, EXP_STEPS = 1 << EXP_STEP_BITS };

/* Past this size, exp overflows or gives zero. */
#define EXP_LIMIT ((real)(MAX_EXPONENT + PRECISION + 2) * (real)M_LN2)
/* Below this size, exp gives a normal number. */
#define EXP_NORMAL_LIMIT ((real)(MAX_EXPONENT - 2) * (real)M_LN2)

/* value * 2^exponent, where the value is about 1 to 2 and has some 6 bits to spare. */
struct exponential {
    struct pair value;
    int exponent;
};

INLINE struct exponential exp_of_steps(int steps, real r) {
    struct pair power = exp_table[steps & (EXP_STEPS - 1)];
    real growth = r + r * r * exp_tail(r);
    return (struct exponential){{power.high, power.low + power.high * growth}, steps >> EXP_STEP_BITS};
}

INLINE real exp_steps_in(real x) {
    return near_integer(x * EXP_STEPS_PER_UNIT);
}

/* Both need a size within EXP_LIMIT. */

INLINE struct exponential exp_of(real x) {
    real steps = exp_steps_in(x);
    return exp_of_steps((int)steps, x - steps * EXP_STEP_HEAD - steps * EXP_STEP_REST);
}

INLINE struct exponential exp_of_pair(struct pair x) {
    real steps = exp_steps_in(x.high);
    return exp_of_steps((int)steps, x.high - steps * EXP_STEP_HEAD + (x.low - steps * EXP_STEP_REST));
}

INLINE real finish_normal(struct exponential e) {
    return rounded(e.value) * power_of_two(e.exponent);
}

INLINE real finish(struct exponential e) {
    return NAME(scalbn)(rounded(e.value), e.exponent);
}

/* For a NaN, or an argument beyond the limit. */
RARE real exp_out_of_range(real x) {
    if (!isfinite(x))
        return isless(x, 0) ? 0 : x + x;
    return x > 0 ? overflow(1) : underflow(1);
}

RARE real exp_near_limits(real x) {
    return isless(absolute(x), EXP_LIMIT) ? finish(exp_of(x)) : exp_out_of_range(x);
}

real NAME(exp)(real x) {
    if (UNLIKELY(!isless(absolute(x), EXP_NORMAL_LIMIT)))
        return exp_near_limits(x);
    return finish_normal(exp_of(x));
}

real NAME(exp2)(real x) {
    if (UNLIKELY(!isless(absolute(x), MAX_EXPONENT + PRECISION + 2)))
        return exp_out_of_range(x);
    real steps = near_integer(x * EXP_STEPS);
    struct exponential e = exp_of_steps((int)steps, (x - steps / EXP_STEPS) * LN2.high);
    return absolute(x) < MAX_EXPONENT - 2 ? finish_normal(e) : finish(e);
}

/* For |x| up to PRECISION. */
static struct pair expm1_pair(real x) {
    if (absolute(x) <= 0.125f)
        return ordered_sum(x, x * x * expm1_tail(x));
    struct exponential e = exp_of(x);
    return add(scaled(e.value, power_of_two(e.exponent)), widen(-1));
}

real NAME(expm1)(real x) {
    if (exponent_field(x) < -PRECISION - 1)
        return x;
    if (isless(absolute(x), PRECISION))
        return expm1_pair(x).high;
    return isless(x, 0) ? -1 : NAME(exp)(x);
}
