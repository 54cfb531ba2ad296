/* The float functions that approximate: each computes in double and rounds once more.
 *
 * The common ones use double's tables with shorter polynomials and no pairs.
 */
#pragma once

/* Reports a result that is in double's range but not in float's. */
static float narrow(double wide) {
    float result = (float)wide;
    if (UNLIKELY(result == 0 ? wide != 0 : isinf(result) && isfinite(wide)))
        errno = ERANGE;
    return result;
}

#define THROUGH_DOUBLE(name)                                                                                 \
    float name##f(float x) {                                                                                 \
        return narrow(name(x));                                                                              \
    }

THROUGH_DOUBLE(acos)
THROUGH_DOUBLE(acosh)
THROUGH_DOUBLE(asin)
THROUGH_DOUBLE(asinh)
THROUGH_DOUBLE(atan)
THROUGH_DOUBLE(atanh)
THROUGH_DOUBLE(cbrt)
THROUGH_DOUBLE(cosh)
THROUGH_DOUBLE(erf)
THROUGH_DOUBLE(erfc)
THROUGH_DOUBLE(exp10)
THROUGH_DOUBLE(exp2)
THROUGH_DOUBLE(expm1)
THROUGH_DOUBLE(lgamma)
THROUGH_DOUBLE(log1p)
THROUGH_DOUBLE(sinh)
THROUGH_DOUBLE(tanh)
THROUGH_DOUBLE(tgamma)

float atan2f(float y, float x) {
    return narrow(atan2(y, x));
}

float hypotf(float x, float y) {
    return narrow(hypot(x, y));
}

float lgammaf_r(float x, int *sign) {
    return narrow(lgamma_r(x, sign));
}

/* Below this size, exp gives a normal float. */
#define SHORT_EXP_LIMIT 87

INLINE double short_exp(double x) {
    double steps = exp_steps_in(x), r = x - steps * (LN2.high / EXP_STEPS);
    double power = exp_table[(int)steps & (EXP_STEPS - 1)].high * power_of_two((int)steps >> EXP_STEP_BITS);
    return power * (1 + r + r * r * short_exp_tail(r));
}

/* For a positive finite float, whose product with the table's inverse is exact as it stands. */
INLINE double short_log(double x) {
    uint64_t fraction = fraction_field(x), index = (fraction - LOG_WRAP) >> (64 - LOG_STEP_BITS);
    int wraps = fraction >= LOG_WRAP;
    double r = compose(-wraps, fraction) * log_table[index].inverse - 1;
    double base = (exponent_field(x) + wraps) * LN2.high + (log_table[index].head + log_table[index].rest);
    return base + r + r * r * short_log_tail(r);
}

float expf(float x) {
    return UNLIKELY(!isless(absolute(x), SHORT_EXP_LIMIT)) ? narrow(exp(x)) : (float)short_exp(x);
}

INLINE float short_log_times(float x, double factor) {
    return (float)(UNLIKELY(!is_positive_and_normal(x)) ? log_of_special(x) : short_log(x) * factor);
}

float logf(float x) {
    return short_log_times(x, 1);
}

float log2f(float x) {
    return short_log_times(x, LOG2_E.high);
}

float log10f(float x) {
    return short_log_times(x, LOG10_E.high);
}

float powf(float x, float y) {
    if (is_positive_and_normal(x) && isfinite(y)) {
        double log = short_log(x) * y;
        if (absolute(log) < SHORT_EXP_LIMIT)
            return (float)short_exp(log);
    }
    return narrow(pow(x, y));
}

INLINE bool is_short_angle(double x) {
    return (unsigned)(exponent_field(x) - NEGLIGIBLE_SQUARE) < QUICK_ANGLE_EXPONENT - NEGLIGIBLE_SQUARE;
}

INLINE double short_sine(double x, unsigned offset) {
    double steps = near_integer(x * ANGLE_STEPS_PER_UNIT);
    double r = x - steps * ANGLE_STEP_1 - steps * (ANGLE_STEP_2 + ANGLE_STEP_3), square = r * r;
    unsigned index = (unsigned)(int)steps + offset;
    double sine = rounded(sine_table[index % TURN_STEPS]);
    double slope = rounded(sine_table[(index + QUARTER_TURN) % TURN_STEPS]) * r;
    return sine + slope + square * (sine * short_cos_tail(square) + slope * short_sin_tail(square));
}

float sinf(float x) {
    return (float)(is_short_angle(x) ? short_sine(x, 0) : sin(x));
}

float cosf(float x) {
    return (float)(is_short_angle(x) ? short_sine(x, QUARTER_TURN) : cos(x));
}

float tanf(float x) {
    return (float)(is_short_angle(x) ? short_sine(x, 0) / short_sine(x, QUARTER_TURN) : tan(x));
}

void sincosf(float x, float *sine, float *cosine) {
    *sine = sinf(x);
    *cosine = cosf(x);
}
