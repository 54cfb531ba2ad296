/* Numbers of twice the precision, as the unevaluated sum of two. Nothing here may come near overflow. */
#pragma once

struct pair {
    real high, low;
};

INLINE struct pair widen(real x) {
    return (struct pair){x, 0};
}

INLINE real rounded(struct pair a) {
    return a.high + a.low;
}

/* `factor` is a power of two, of either sign. */
INLINE struct pair scaled(struct pair a, real factor) {
    return (struct pair){a.high * factor, a.low * factor};
}

INLINE struct pair negated(struct pair a) {
    return (struct pair){-a.high, -a.low};
}

/* The exact sum, if `a` is zero or has an exponent no less than that of `b`. */
INLINE struct pair ordered_sum(real a, real b) {
    real sum = a + b;
    return (struct pair){sum, (a - sum) + b};
}

INLINE struct pair exact_sum(real a, real b) {
    real sum = a + b, from_b = sum - a;
    return (struct pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* Two parts of half the precision each, so that products of such parts are exact (Veltkamp's split). */
INLINE struct pair halves(real x) {
    real spread = x * (real)(((uint64_t)1 << (PRECISION + 1) / 2) + 1), high = spread - (spread - x);
    return (struct pair){high, x - high};
}

INLINE struct pair exact_product(real a, real b) {
    struct pair x = halves(a), y = halves(b);
    real product = a * b, error = x.high * y.high - product;
    return (struct pair){product, error + x.high * y.low + x.low * y.high + x.low * y.low};
}

INLINE struct pair add(struct pair a, struct pair b) {
    struct pair sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

INLINE struct pair subtract(struct pair a, struct pair b) {
    return add(a, negated(b));
}

/* These three need each `low` to be about as small as an ulp of its `high`. */

INLINE struct pair multiply(struct pair a, struct pair b) {
    struct pair product = exact_product(a.high, b.high);
    return (struct pair){product.high, product.low + (a.high * b.low + a.low * b.high)};
}

INLINE struct pair divide(struct pair a, struct pair b) {
    real quotient = a.high / b.high;
    struct pair back = exact_product(quotient, b.high);
    return (struct pair){quotient, (a.high - back.high - back.low + a.low - quotient * b.low) / b.high};
}

INLINE struct pair root(struct pair a) {
    real high = square_root(a.high);
    struct pair back = exact_product(high, high);
    return (struct pair){high, high == 0 ? 0 : (a.high - back.high - back.low + a.low) / (2 * high)};
}

/* Makes `low` that small. */
INLINE struct pair normalized(struct pair a) {
    return ordered_sum(a.high, a.low);
}

/* Adding this leaves no digit after the point, in a sum of the same exponent. */
#define ROUNDING_SHIFT ((real)((real_digits)3 << (PRECISION - 2)))

/* A near integer, and the nearest one in the default rounding mode, for |x| below 2^31. */
INLINE real near_integer(real x) {
    return x + ROUNDING_SHIFT - ROUNDING_SHIFT;
}

/* The polynomial with these coefficients, the constant first. */
INLINE real evaluate(const real *coefficients, int count, real x) {
    real sum = coefficients[count - 1];
    for (int i = count - 2; i >= 0; i--)
        sum = coefficients[i] + x * sum;
    return sum;
}
