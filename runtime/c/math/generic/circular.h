/* sin, cos and tan.
 *
 * An angle is reduced to n pi / 64 + r. A table has the sine of the first part, a quarter turn further on
 * it has the cosine, and the sum formula joins them to short polynomials in r, with no branch.
 */
#pragma once

enum { TURN_BITS = 7, TURN_STEPS = 1 << TURN_BITS, QUARTER_TURN = TURN_STEPS / 4 };

/* Below 2^19 there are fewer than 2^24 steps. */
enum { QUICK_ANGLE_EXPONENT = 19 };
/* A smaller r than this, left by the quick reduction, has too few good bits. */
#define QUICK_ANGLE_MINIMUM 0x1p-20f
/* Adding this leaves a multiple of 2^-31. */
#define ANGLE_HEAD_SHIFT (ROUNDING_SHIFT * 0x1p-31f)

/* steps * pi / 64 + r, where `r.high` has only half the precision. */
struct angle {
    struct pair r;
    unsigned steps;
};

INLINE struct angle angle_from(unsigned steps, struct pair r) {
    struct pair split = halves(r.high);
    return (struct angle){{split.high, split.low + r.low}, steps};
}

/* The 64 bits of 1 / (2 pi) that start `position` bits into the table. */
INLINE uint64_t turn_bits(int position) {
    int word = position / 64, shift = position % 64;
    return turn_digits[word] << shift | turn_digits[word + 1] >> 1 >> (63 - shift);
}

/* Bits of 1 / (2 pi) whose product with x is whole turns are skipped. This many words after them leave enough
 * however close x is to a step. */
enum { TURN_WORDS = 2 + DIGIT_BITS / 32 };

/* Adds the fraction of a turn in digits * 2^(exponent - 63). Before the table there are only zeros. */
INLINE void add_turns(uint64_t turns[TURN_WORDS], uint64_t digits, int exponent) {
    uint128 carry = 0;
    for (int i = TURN_WORDS - 1; i >= 0; i--) {
        int position = exponent + 1 + 64 * i;
        carry += (uint128)digits * (position < 0 ? 0 : turn_bits(position)) + turns[i];
        turns[i] = (uint64_t)carry;
        carry >>= 64;
    }
}

/* Payne and Hanek's reduction, for any finite |x| >= 1. */
RARE struct angle reduce_angle_exactly(real x) {
    struct parts parts = take_apart(x);
    uint64_t turns[TURN_WORDS] = {0};
    for (int done = 0; done < DIGIT_BITS; done += 64)
        add_turns(turns, (uint64_t)(parts.digits >> (DIGIT_BITS - 64 - done)), parts.exponent - done);
    uint64_t steps = ((turns[0] >> (63 - TURN_BITS)) + 1) >> 1;
    turns[0] -= steps << (64 - TURN_BITS);
    /* What is left is a signed fraction of a turn. Its size is summed in pieces that convert exactly. */
    uint64_t flip = (int64_t)turns[0] < 0 ? UINT64_MAX : 0;
    struct pair size = {0, 0};
    for (int piece = 2 * TURN_WORDS - 2; piece >= 0; piece--) {
        uint32_t digits = (uint32_t)((turns[piece / 2] ^ flip) >> (piece % 2 ? 0 : 32));
        size = add(size, widen((real)digits * power_of_two(-32 * (piece + 1))));
    }
    bool backward = (flip != 0) != (x < 0);
    return angle_from((unsigned)(x < 0 ? -steps : steps), multiply(size, scaled(PI, backward ? -2 : 2)));
}

/* For a finite `x`. */
INLINE struct angle reduce_angle(real x) {
    if (UNLIKELY(exponent_field(x) >= QUICK_ANGLE_EXPONENT))
        return reduce_angle_exactly(x);
    /* In the widest format, an `x` whose square still counts can be too small to have a head. */
    if (PRECISION > 64 && absolute(x) < QUICK_ANGLE_MINIMUM)
        return angle_from(0, widen(x));
    real steps = near_integer(x * ANGLE_STEPS_PER_UNIT);
    real first = x - steps * ANGLE_STEP_1, second = steps * ANGLE_STEP_2;
    real head = first - second + ANGLE_HEAD_SHIFT - ANGLE_HEAD_SHIFT;
    /* Below 1, no step is a zero of either function. */
    if (UNLIKELY(absolute(head) < QUICK_ANGLE_MINIMUM) && exponent_field(x) >= 0)
        return reduce_angle_exactly(x);
    return (struct angle){{head, first - head - second - steps * ANGLE_STEP_3}, (unsigned)(int)steps};
}

/* The sine of the angle, `offset` steps further on. Has some 8 bits to spare. Not normalized. */
INLINE struct pair sine_of(struct angle angle, unsigned offset) {
    struct pair sine = sine_table[(angle.steps + offset) % TURN_STEPS];
    struct pair cosine = sine_table[(angle.steps + offset + QUARTER_TURN) % TURN_STEPS];
    real r = rounded(angle.r), square = r * r;
    struct pair sum = ordered_sum(sine.high, cosine.high * angle.r.high);
    real linear = sum.low + sine.low + (cosine.high * angle.r.low + cosine.low * r);
    real curved = rounded(sine) * square * cos_tail(square) + rounded(cosine) * r * square * sin_tail(square);
    return (struct pair){sum.high, linear + curved};
}

INLINE bool is_tiny_or_not_finite(real x) {
    return (unsigned)(exponent_field(x) - NEGLIGIBLE_SQUARE) > MAX_EXPONENT - NEGLIGIBLE_SQUARE;
}

real NAME(sin)(real x) {
    if (UNLIKELY(is_tiny_or_not_finite(x)))
        return isfinite(x) ? x : outside_domain(x);
    return rounded(sine_of(reduce_angle(x), 0));
}

real NAME(cos)(real x) {
    if (UNLIKELY(is_tiny_or_not_finite(x)))
        return isfinite(x) ? 1 : outside_domain(x);
    return rounded(sine_of(reduce_angle(x), QUARTER_TURN));
}

void NAME(sincos)(real x, real *sine, real *cosine) {
    *sine = NAME(sin)(x);
    *cosine = NAME(cos)(x);
}

real NAME(tan)(real x) {
    if (UNLIKELY(is_tiny_or_not_finite(x)))
        return isfinite(x) ? x : outside_domain(x);
    struct angle angle = reduce_angle(x);
    return rounded(divide(normalized(sine_of(angle, 0)), normalized(sine_of(angle, QUARTER_TURN))));
}

/* sin(pi x), for |x| below 2^PRECISION. Normalized. */
static struct pair sin_pi(real x) {
    real half_turns = x - 2 * NAME(trunc)(x / 2), steps = near_integer(half_turns * (TURN_STEPS / 2));
    struct pair r = multiply(PI, widen(half_turns - steps / (TURN_STEPS / 2)));
    return normalized(sine_of(angle_from((unsigned)(int)steps, r), 0));
}
