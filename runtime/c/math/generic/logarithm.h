/* log, log2, log10 and log1p.
 *
 * With x = 2^k m and m near 1, a table gives a short c near 1/m. Then r = m c - 1 is tiny and exact, and
 * log(x) = k log(2) - log(c) + log(1 + r). Around 1 itself k is 0 and c is 1, so nothing cancels.
 */
#pragma once

enum { LOG_STEP_BITS = 7 };

/* The fraction field of 361/256, where m wraps round to half of that. */
#define LOG_WRAP ((real_digits)105 << (DIGIT_BITS - 8))
/* The digits of m whose product with the 8 of c is exact, in every format. */
#define LOG_HEAD_MASK (ALL_DIGITS << (DIGIT_BITS - 32))

/* log(x) = head + rest + log(1 + r), where `head` is zero or at least as large as r. */
struct log_reduction {
    real head, rest, r;
};

/* For a positive finite number, given by its fields. */
INLINE struct log_reduction reduce_log(int exponent, real_digits fraction) {
    int wraps = fraction >= LOG_WRAP;
    unsigned index = (unsigned)((fraction - LOG_WRAP) >> (DIGIT_BITS - LOG_STEP_BITS));
    real k = (real)(exponent + wraps), inverse = log_table[index].inverse;
    real m = compose(-wraps, fraction), m_head = compose(-wraps, fraction & LOG_HEAD_MASK);
    return (struct log_reduction){k * LN2_HEAD + log_table[index].head, k * LN2_REST + log_table[index].rest,
                                  (m_head * inverse - 1) + (m - m_head) * inverse};
}

INLINE struct log_reduction reduce_log_of(real x) {
    struct parts parts = take_apart(x);
    return reduce_log(parts.exponent, parts.digits << 1);
}

/* Has some 5 bits to spare. Not normalized. */
INLINE struct pair log_of(struct log_reduction x) {
    struct pair sum = ordered_sum(x.head, x.r);
    return (struct pair){sum.high, (sum.low + x.rest) + x.r * x.r * log_tail(x.r)};
}

/* Has as many bits to spare as an exponent takes, which is what pow needs. Normalized. */
INLINE struct pair precise_log_of(struct log_reduction x) {
    real r = x.r, square = r * r;
    struct pair split = halves(r), first = ordered_sum(x.head, r);
    struct pair second = ordered_sum(first.high, -0.5f * split.high * split.high);
    real small = x.rest + first.low + second.low - 0.5f * split.low * (r + split.high);
    if (MAX_EXPONENT < 1024)
        return ordered_sum(second.high, small + square * (r * THIRD.high + square * log_far_tail(r)));
    /* With larger exponents, even the rounding of the third term would show. */
    struct pair third = multiply(multiply(exact_product(r, r), widen(r)), THIRD);
    return add(ordered_sum(second.high, small + square * square * log_far_tail(r)), third);
}

/* For a normalized pair above zero. */
static struct pair log_pair(struct pair x) {
    return add(precise_log_of(reduce_log_of(x.high)), widen(x.low / x.high));
}

/* For a normalized pair above -1. */
static struct pair log1p_pair(struct pair x) {
    if (exponent_field(x.high) < NEGLIGIBLE_SQUARE)
        return ordered_sum(x.high, x.low - 0.5f * x.high * x.high);
    return log_pair(add(widen(1), x));
}

INLINE bool is_positive_and_finite(real x) {
    return isgreater(x, 0) && x < INFINITY;
}

RARE real log_of_special(real x) {
    if (x == 0)
        return pole_error(-1);
    return isless(x, 0) ? domain_error() : x + x;
}

RARE real log_of_abnormal(real x) {
    return is_positive_and_finite(x) ? rounded(log_of(reduce_log_of(x))) : log_of_special(x);
}

INLINE bool is_positive_and_normal(real x) {
    return isgreaterequal(x, power_of_two(MIN_EXPONENT)) && exponent_field(x) <= MAX_EXPONENT;
}

real NAME(log)(real x) {
    if (UNLIKELY(!is_positive_and_normal(x)))
        return log_of_abnormal(x);
    return rounded(log_of(reduce_log(exponent_field(x), fraction_field(x))));
}

INLINE real log_times(real x, struct pair factor) {
    if (UNLIKELY(!is_positive_and_finite(x)))
        return log_of_special(x);
    return rounded(multiply(normalized(log_of(reduce_log_of(x))), factor));
}

real NAME(log2)(real x) {
    return log_times(x, LOG2_E);
}

real NAME(log10)(real x) {
    return log_times(x, LOG10_E);
}

real NAME(log1p)(real x) {
    if (exponent_field(x) < -PRECISION - 1)
        return x;
    if (!isgreater(x, -1) || exponent_field(x) > PRECISION + 8)
        return NAME(log)(x + 1);
    return log1p_pair(widen(x)).high;
}
