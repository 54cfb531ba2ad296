/* Calls every maths function on special and seeded arguments, and writes the calls to stdout for judge.c.
 * The one argument is the number of seeded calls for each function and format. */
#include "calls.h"

#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define HALF_PI 1.570796326794896619231321691639751442099L

static int function, format;

static uint64_t random_bits(void) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static int between(int low, int high) {
    return low + (int)(random_bits() % (uint64_t)(high - low + 1));
}

static long double fraction(void) {
    long double high = random_bits() * 0x1p-64L;
    return LDBL_MANT_DIG > 64 ? high + random_bits() * 0x1p-128L : high;
}

static long double of_size(int low_exponent, int high_exponent) {
    return ldexpl((1 + fraction()) * (random_bits() & 1 ? 1 : -1), between(low_exponent, high_exponent));
}

static long double fitted(long double x) {
    return format == FLOAT ? (float)x : format == DOUBLE ? (double)x : x;
}

static void emit(long double x, long double y, long double z) {
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    struct call call = {fitted(x), fitted(y), fitted(z), .function = function, .format = format};
    int follows_mode = function == CALL_fma || function == CALL_sqrt ||
                       (function >= CALL_ceil && function <= CALL_llround);
    call.rounding = follows_mode ? modes[between(0, 3)] : FE_TONEAREST;
    make_call(&call);
    fwrite(&call, sizeof call, 1, stdout);
}

static long double argument(void) {
    int precision = formats[format].precision, top = formats[format].max_exponent;
    int low = functions[function].low, high = functions[function].high;
    switch (between(0, 9)) {
    case 0:
        return of_size(-top - precision, top);
    case 1:
        return of_size(-precision - 12, precision + 12);
    case 2:
        return of_size(-8, 11);
    case 3:
        return between(2 * low, 2 * high) * 0.5L + of_size(-precision - 2, -2);
    case 4:
        return between(0, 1) ? between(-40, 40) * 0.5L : floorl(fabsl(of_size(0, 24))) * HALF_PI;
    case 5:
        /* Around the ends of the ranges of exp and exp2. */
        return (between(0, 1) ? top + 3 : 1 - top) * (between(0, 1) ? 1 : M_LN2) - fraction() * precision;
    default:
        return low + (high - low) * fraction();
    }
}

static void emit_seeded(void) {
    long double x = fitted(argument()), y = argument(), z = argument();
    if (function == CALL_pow && between(0, 1)) {
        /* The error of log(x) counts most when the result is near an end of the range. */
        x = fitted(between(0, 1) ? fabsl(x) : 1 + of_size(-10, -4));
        y = (2.1L * fraction() - 1.05L) * formats[format].max_exponent / log2l(x);
    }
    if (function == CALL_fma && between(0, 1))
        z = -x * fitted(y) * (between(0, 1) ? 1 : of_size(-70, 70));
    emit(x, y, z);
}

static void emit_special(void) {
    int precision = formats[format].precision, top = formats[format].max_exponent;
    long double epsilon = ldexpl(1, 1 - precision), smallest_normal = ldexpl(1, 1 - top);
    const long double sizes[] = {
        0, 1, INFINITY, ldexpl(2 - epsilon, top), smallest_normal * epsilon, NAN, 0.5L, 2, 3, 2.5L, 27, 107,
        smallest_normal, 1 + epsilon, 1 - epsilon / 2, 1 / epsilon + 1, 0x1p63L, HALF_PI, 171.5L, 1755.5L,
    };
    int arity = functions[function].arity, count = 2 * (arity == 3 ? 6 : COUNT(sizes));
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < (arity > 1 ? count : 1); j++) {
            for (int k = 0; k < (arity > 2 ? count : 1); k++)
                emit(i % 2 ? -sizes[i / 2] : sizes[i / 2], j % 2 ? -sizes[j / 2] : sizes[j / 2],
                     k % 2 ? -sizes[k / 2] : sizes[k / 2]);
        }
    }
}

/* Bisects toward each negative zero of lgamma, which passes through ever worse cancellation. */
static void emit_lgamma_zeros(void) {
    for (int half = 4; half < (LDBL_MANT_DIG > 64 ? 68 : 48); half++) {
        long double pole = -((half + 1) / 2), middle = -(half / 2) - 0.5L;
        for (int step = 0; step < formats[format].precision; step++) {
            long double x = (pole + middle) / 2;
            emit(x, 0, 0);
            *(lgammal(x) > 0 ? &pole : &middle) = x;
        }
    }
}

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 0;
    for (function = 0; function < FUNCTION_COUNT; function++) {
        for (format = 0; format < FORMAT_COUNT; format++) {
            emit_special();
            for (int i = 0; i < count; i++)
                emit_seeded();
            if (function == CALL_lgamma)
                emit_lgamma_zeros();
            /* The double that is nearest to a multiple of pi / 2. */
            emit(ldexpl(6381956970095103, 797), 1, 1);
        }
    }
    return 0;
}
