/* The Bessel functions of integer order, without tables.
 *
 * Orders 0 and 1 come from Hankel's asymptotic series for a large argument. For a small one, the ratios of
 * successive J follow from their recurrence, run downward from where they no longer matter. Then J0 comes from
 * 1 = J0 + 2 J2 + 2 J4 + ..., and Y0 and Y1 from Neumann's series. Higher orders use the recurrence in its
 * stable direction.
 *
 * Where a function oscillates, its error is small beside its amplitude, but not beside a value near a zero.
 */
#include <errno.h>
#include <float.h>
#include <math.h>

typedef long double wide;

#define TWO_OVER_PI 0.636619772367581343075535053490057448L
#define ROOT_OF_PI 1.77245385090551602729816748334114518L
#define LOG_OF_TWO 0.693147180559945309417232121458176568L
#define EULER_GAMMA 0.577215664901532860606512090082402431L
#define NEGLIGIBLE 0x1p-60L
#define LOG_OF_LEAST_DOUBLE (-746)
/* From here on, the terms of Hankel's series become negligible before they start to grow. */
enum { LARGE = 25 };

enum kind { J, Y };

struct first_orders {
    wide of[2][2]; /* by kind and order */
};

static struct first_orders for_large(double x) {
    struct first_orders result;
    wide sine = sin(x), cosine = cos(x), scale = sqrt(x) * ROOT_OF_PI;
    for (int order = 0; order < 2; order++) {
        wide sums[2] = {0, 0}, term = 1;
        for (int k = 1; term > NEGLIGIBLE || term < -NEGLIGIBLE; k++) {
            sums[(k - 1) % 2] += term;
            term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (k % 2 ? 8.0L * k : -8.0L * k) / x;
        }
        /* Of x - (2 order + 1) pi / 4, and but for a factor that the scale holds. */
        wide shifted_cosine = order ? sine - cosine : sine + cosine;
        wide shifted_sine = order ? -sine - cosine : sine - cosine;
        result.of[J][order] = (sums[0] * shifted_cosine - sums[1] * shifted_sine) / scale;
        result.of[Y][order] = (sums[0] * shifted_sine + sums[1] * shifted_cosine) / scale;
    }
    return result;
}

/* J(k) / J(k - 1), from the ratio above it. */
static wide ratio_at(long long k, double x, wide above) {
    wide divisor = 2 * k - x * above;
    return x / (divisor != 0 ? divisor : NEGLIGIBLE);
}

/* An order so far above both n and x that J is negligible there. */
static long long far_above(double n) {
    return n + 8 + 14 * cbrt(n);
}

static struct first_orders for_small(double x) {
    /* Each sum is of the terms from order k on, in units of J(k - 1). */
    wide ratio = 0, unity = 0, even = 0, odd = 0;
    for (int k = far_above(x); k > 0; k--) {
        int half = k / 2, sign = half % 2 ? 1 : -1;
        ratio = ratio_at(k, x, ratio);
        unity = ratio * (unity + (k % 2 ? 0 : 2));
        even = ratio * (even + (k % 2 ? 0 : (wide)(2 * sign) / half));
        odd = ratio * (odd + (k == 1 ? -1 : k % 2 ? (wide)(sign * k) / (half * (half + 1)) : 0));
    }
    wide j0 = 1 / (1 + unity), logarithm = log(x) + (EULER_GAMMA - LOG_OF_TWO);
    wide y0 = TWO_OVER_PI * j0 * (logarithm + even);
    wide y1 = TWO_OVER_PI * j0 * (logarithm * ratio + odd) - TWO_OVER_PI * j0 / x;
    return (struct first_orders){{{j0, j0 * ratio}, {y0, y1}}};
}

/* Stable for Y, and for J up to the order x. */
static wide upward(enum kind kind, unsigned n, double x) {
    struct first_orders first = x < LARGE ? for_small(x) : for_large(x);
    wide below = first.of[kind][0], value = first.of[kind][1];
    for (unsigned k = 1; k < n && value >= -DBL_MAX; k++) {
        wide above = 2.0L * k / x * value - below;
        below = value, value = above;
    }
    return n == 0 ? below : value;
}

static wide first_kind(unsigned n, double x) {
    if (n <= x || n < 2)
        return upward(J, n, x);
    /* J is less than (x / 2)^n / n!. */
    if (n * (log(x) - log(2.0 * n) + 1) < LOG_OF_LEAST_DOUBLE)
        return DBL_MIN * (wide)DBL_MIN;
    wide ratio = 0, product = 1;
    for (long long k = far_above(n); k > x; k--) {
        ratio = ratio_at(k, x, ratio);
        if (k <= n)
            product *= ratio;
    }
    return product * upward(J, x, x);
}

static unsigned magnitude(int n) {
    return n < 0 ? -(unsigned)n : (unsigned)n;
}

double jn(int n, double x) {
    if (isnan(x))
        return x + x;
    double value = x == 0 ? n == 0 : isinf(x) ? 0 : first_kind(magnitude(n), fabs(x));
    if (value == 0 && x != 0 && !isinf(x))
        errno = ERANGE;
    return n % 2 != 0 && (n < 0) != (signbit(x) != 0) ? -value : value;
}

double yn(int n, double x) {
    /* The logarithm has the same pole and the same domain. */
    double value = !(x > 0) ? log(x) : isinf(x) ? 0 : upward(Y, magnitude(n), x);
    if (isinf(value))
        errno = ERANGE;
    return n < 0 && n % 2 != 0 ? -value : value;
}

double j0(double x) {
    return jn(0, x);
}

double j1(double x) {
    return jn(1, x);
}

double y0(double x) {
    return yn(0, x);
}

double y1(double x) {
    return yn(1, x);
}
