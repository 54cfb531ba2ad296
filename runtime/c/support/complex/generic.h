/* The complex product and quotient, as Annex G wants them, for a type `real`.
 *
 * The including file defines `real`, the two routines' names, and LIMIT for the constants of its format. One that
 * defines `wider`, in which no product of two reals is out of range, gets a quotient without scaling.
 */
#include <stdbool.h>

#define INFINITE ((real)__builtin_inf())
#define IS_NAN __builtin_isnan
#define IS_INFINITE __builtin_isinf
#define IS_FINITE __builtin_isfinite

struct parts {
    real x, y;
};

static real size_of(real a) {
    return __builtin_signbit(a) ? -a : a;
}

static real with_sign(real size, real sign) {
    return __builtin_signbit(sign) ? -size : size;
}

static bool is_infinite(struct parts z) {
    return IS_INFINITE(z.x) || IS_INFINITE(z.y);
}

static bool is_finite(struct parts z) {
    return IS_FINITE(z.x) && IS_FINITE(z.y);
}

/* Which way an infinite number lies. */
static struct parts direction(struct parts z) {
    return (struct parts){with_sign(!!IS_INFINITE(z.x), z.x), with_sign(!!IS_INFINITE(z.y), z.y)};
}

static struct parts without_nans(struct parts z) {
    return (struct parts){IS_NAN(z.x) ? with_sign(0, z.x) : z.x, IS_NAN(z.y) ? with_sign(0, z.y) : z.y};
}

static struct parts product(struct parts z, struct parts w) {
    return (struct parts){z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x};
}

static _Complex real scaled(real factor, struct parts z) {
    return __builtin_complex(factor * z.x, factor * z.y);
}

_Complex real MULTIPLY(real a, real b, real c, real d) {
    struct parts z = {a, b}, w = {c, d}, plain = product(z, w);
    if (IS_NAN(plain.x) && IS_NAN(plain.y)) {
        bool overflows = is_infinite((struct parts){a * c, b * d}) || is_infinite((struct parts){a * d, b * c});
        if (is_infinite(z) || is_infinite(w) || overflows) {
            z = is_infinite(z) ? direction(z) : without_nans(z);
            w = is_infinite(w) ? direction(w) : without_nans(w);
            return scaled(INFINITE, product(z, w));
        }
    }
    return __builtin_complex(plain.x, plain.y);
}

#ifdef wider
static struct parts quotient(wider a, wider b, wider c, wider d) {
    wider norm = c * c + d * d;
    return (struct parts){(real)((a * c + b * d) / norm), (real)((b * c - a * d) / norm)};
}
#else
/* A power of two for all four parts that keeps the steps below from overflow and, where it can, from underflow. */
static real scale_for(real a, real b, real divisor) {
    const real roomy = LIMIT(MAX) / 2 * LIMIT(EPSILON);
    if (divisor >= LIMIT(MAX) / 2)
        return 0.5;
    bool has_tiny_part = a < LIMIT(MIN) || b < LIMIT(MIN), has_room = a < roomy && b < roomy && divisor < roomy;
    return divisor < LIMIT(EPSILON) || (has_tiny_part && has_room) ? 1 / LIMIT(EPSILON) : 1;
}

/* Smith's method, which divides through by the divisor's larger part. Inlined, it crashes LLVM 19's vectorizer. */
static __attribute__((noinline)) struct parts scaled_quotient(real a, real b, real c, real d) {
    bool is_steep = size_of(c) < size_of(d);
    real large = is_steep ? d : c, small = is_steep ? c : d;
    real ratio = small / large, divisor = large + small * ratio;
    bool is_lost = !(size_of(ratio) > LIMIT(MIN));
    real a_share = is_lost ? small * (a / large) : a * ratio, b_share = is_lost ? small * (b / large) : b * ratio;
    if (is_steep)
        return (struct parts){(a_share + b) / divisor, (b_share - a) / divisor};
    return (struct parts){(a + b_share) / divisor, (b - a_share) / divisor};
}

static struct parts quotient(real a, real b, real c, real d) {
    real scale = scale_for(size_of(a), size_of(b), size_of(size_of(c) < size_of(d) ? d : c));
    return scaled_quotient(a * scale, b * scale, c * scale, d * scale);
}
#endif

/* For a quotient that came out as two NaNs. */
static __attribute__((noinline)) _Complex real recover_quotient(struct parts z, struct parts w, struct parts plain) {
    struct parts conjugate = {w.x, -w.y};
    if (w.x == 0 && w.y == 0)
        return scaled(with_sign(INFINITE, w.x), z);
    if (is_infinite(z) && is_finite(w))
        return scaled(INFINITE, product(direction(z), conjugate));
    if (is_infinite(w) && is_finite(z))
        return scaled(0, product(z, direction(conjugate)));
    return __builtin_complex(plain.x, plain.y);
}

_Complex real DIVIDE(real a, real b, real c, real d) {
    struct parts plain = quotient(a, b, c, d);
    if (IS_NAN(plain.x) && IS_NAN(plain.y))
        return recover_quotient((struct parts){a, b}, (struct parts){c, d}, plain);
    return __builtin_complex(plain.x, plain.y);
}
