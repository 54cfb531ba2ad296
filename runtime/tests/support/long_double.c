/* Checksums of long double's operators and conversions, with their flags, in every rounding mode. On AArch64
   they are software. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum { ROUNDS = 4000, SIGNIFICANT_BYTES = LDBL_MANT_DIG == 64 ? 10 : 16 };

static uint64_t state = 0x9e3779b97f4a7c15;

static uint64_t below(uint64_t limit) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state % limit;
}

/* Often with long runs of equal bits, which make ties and carries. */
static uint128 some_bits(void) {
    uint128 bits = (uint128)below(UINT64_MAX) << 64;
    bits |= below(UINT64_MAX);
    if (below(2)) {
        bits = (uint128)1 << below(128);
        bits += (uint128)1 << below(128);
    }
    return below(2) ? bits : -bits;
}

/* Mostly near 1, and else near an end of some format's range. */
static long double operand(void) {
    static const long double special[] = {0, 1, INFINITY, NAN, LDBL_MAX, LDBL_MIN, LDBL_TRUE_MIN, DBL_MAX};
    static const int scales[] = {0, 0, 0, 0, 0, 60, 127, -140, 1023, -1050, 8192, -8220, 16380, -16400};
    long double size = ldexpl((long double)(some_bits() | (uint128)1 << 127), -127);
    int scale = scales[below(sizeof scales / sizeof *scales)], spread = below(2) ? 2 : 70;
    size = below(8) ? ldexpl(size, scale + (int)below(2 * spread) - spread) : special[below(8)];
    return below(2) ? size : -size;
}

static uint64_t digest(long double value) {
    uint64_t words[2] = {0, 0};
    if (!isnan(value))
        memcpy(words, &value, SIGNIFICANT_BYTES);
    return words[0] * 7 + words[1] * 3 + (words[1] >> 32) + isnan(value);
}

static volatile long double a, b, result;
static volatile uint128 integer;

#define CHECK(expression, flags)                                                                             \
    do {                                                                                                     \
        static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};                    \
        uint64_t sum = 0;                                                                                    \
        for (int i = 0; i < ROUNDS; i++) {                                                                   \
            a = operand(), b = operand(), integer = some_bits();                                             \
            fesetround(modes[i % 4]);                                                                        \
            feclearexcept(FE_ALL_EXCEPT);                                                                    \
            result = (expression);                                                                           \
            int raised = fetestexcept(flags);                                                                \
            fesetround(FE_TONEAREST);                                                                        \
            sum = (sum << 7 | sum >> 57) * 31 + digest(result) + raised;                                     \
        }                                                                                                    \
        printf("%s: %016llx\n", #expression, (unsigned long long)sum);                                       \
    } while (0)

#define CHECK_INTEGER(type, limit)                                                                           \
    CHECK((type)integer, 0);                                                                                 \
    CHECK((unsigned type)integer, 0);                                                                        \
    CHECK(isless(fabsl(a), limit) ? (type)a : 0, 0);                                                         \
    CHECK(isless(fabsl(a), 2 * limit) ? (unsigned type)fabsl(a) : 0, 0)

int main(void) {
    CHECK(a + b, FE_ALL_EXCEPT);
    CHECK(a - b, FE_ALL_EXCEPT);
    CHECK(a - a, FE_ALL_EXCEPT);
    CHECK(a * b, FE_ALL_EXCEPT);
    CHECK(a / b, FE_ALL_EXCEPT);
    CHECK(a * b / a - b, FE_ALL_EXCEPT);
    CHECK((float)a, FE_ALL_EXCEPT);
    CHECK((double)a, FE_ALL_EXCEPT);
    CHECK((a == b) + 2 * (a != a) + 4 * isunordered(a, b), FE_INVALID);
    CHECK((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b), 0);
    CHECK_INTEGER(int, 0x1p31L);
    CHECK_INTEGER(long, 0x1p63L);
    CHECK_INTEGER(__int128, 0x1p127L);
}
