/* atan, atan2, asin and acos: each is the angle of a point, from the smaller ratio of its coordinates. */
#pragma once

enum { ATAN_STEPS = 64 };

/* atan(q) for q from 0 to 1, as atan(c) + atan((q - c) / (1 + q c)) for the table's nearest c. */
INLINE struct pair arc_of_ratio(struct pair q) {
    int index = (int)(q.high * (2 * ATAN_STEPS) + 1) / 2;
    real c = (real)index / ATAN_STEPS, distance = q.high - c, product = q.high * c;
    /* The quotient is the exact distance plus a correction, whose rounding hardly counts. */
    real correction = (q.low - distance * product) / (1 + product), t = distance + correction;
    struct pair sum = ordered_sum(atan_table[index].high, distance);
    real rest = atan_table[index].low + correction + t * t * t * atan_tail(t * t);
    return (struct pair){sum.high, sum.low + rest};
}

/* The angle of the point (x, y), or of (-x, y) if `mirrored`, for moderate x and y of at least zero. */
static real angle_of(struct pair y, struct pair x, bool mirrored) {
    bool steep = y.high > x.high;
    struct pair arc = arc_of_ratio(steep ? divide(x, y) : divide(y, x));
    if (!steep && !mirrored)
        return rounded(arc);
    return add(steep ? scaled(PI, 0.5f) : PI, steep == mirrored ? arc : negated(arc)).high;
}

real NAME(atan)(real x) {
    if (exponent_field(x) < NEGLIGIBLE_SQUARE || isnan(x))
        return x;
    if (exponent_field(x) > PRECISION + 8)
        return with_sign(PI.high / 2, x);
    return with_sign(angle_of(widen(absolute(x)), widen(1), false), x);
}

real NAME(atan2)(real y, real x) {
    if (isunordered(x, y))
        return x + y;
    bool mirrored = signbit(x);
    real rise = absolute(y), run = absolute(x);
    if (rise == 0 || isinf(x) || run == 0 || isinf(y)) {
        /* Only which coordinate dominates is left. */
        bool flat = rise == 0 || run > rise;
        return with_sign(angle_of(widen(!flat), widen(flat || run == rise), mirrored), y);
    }
    struct parts a = take_apart(y), b = take_apart(x);
    int slope = a.exponent - b.exponent, limit = 2 * PRECISION;
    if (slope < -limit && !mirrored) {
        real ratio = y / x;
        return ratio == 0 ? underflow(y) : ratio;
    }
    rise = compose(slope < -limit ? -limit : slope > limit ? limit : slope, a.digits << 1);
    return with_sign(angle_of(widen(rise), widen(significand_of(b)), mirrored), y);
}

/* sqrt(1 - x^2). */
INLINE struct pair other_leg(real x) {
    return root(subtract(widen(1), exact_product(x, x)));
}

real NAME(asin)(real x) {
    if (exponent_field(x) < NEGLIGIBLE_SQUARE)
        return x;
    if (!islessequal(absolute(x), 1))
        return outside_domain(x);
    return with_sign(angle_of(widen(absolute(x)), other_leg(x), false), x);
}

real NAME(acos)(real x) {
    if (exponent_field(x) < -PRECISION - 8)
        return PI.high / 2;
    if (!islessequal(absolute(x), 1))
        return outside_domain(x);
    return angle_of(other_leg(x), widen(absolute(x)), x < 0);
}
