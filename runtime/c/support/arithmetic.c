/* 128-bit shifts, products and division, and integer powers, under the names that gcc and clang call. */
#include "support/halves.h"

uint128 __ashlti3(uint128 a, int count) {
    return join(shift_left(split(a), count));
}

uint128 __lshrti3(uint128 a, int count) {
    return join(shift_right(split(a), count));
}

int128 __ashrti3(int128 a, int count) {
    struct halves value = split(a);
    uint64_t sign = is_negative(value) ? UINT64_MAX : 0;
    value = shift_right((struct halves){value.low ^ sign, value.high ^ sign}, count);
    return join((struct halves){value.low ^ sign, value.high ^ sign});
}

int128 __negti2(int128 a) {
    return join(negate_if(true, split(a)));
}

int128 __multi3(int128 a, int128 b) {
    return join(multiply(split(a), split(b)));
}

/* Divides when the quotient fits in 64 bits, that is when `dividend.high < divisor`. */
static inline uint64_t divide_narrow(struct halves dividend, uint64_t divisor, uint64_t *remainder) {
    uint64_t low = dividend.low, high = dividend.high;
#ifdef __x86_64__
    __asm__("divq %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
#else
    /* Long division in base 2^32. With the divisor's top bit set, each guess is at most two too large. */
    int zeros = __builtin_clzll(divisor);
    struct halves scaled = shift_left(dividend, zeros);
    divisor <<= zeros;
    low = scaled.low, high = scaled.high;
    for (int step = 0; step < 2; step++) {
        uint64_t digit = high / (divisor >> 32), spare = high - digit * (divisor >> 32), next = low >> 32;
        for (; spare >> 32 == 0 && digit * (uint32_t)divisor > (spare << 32 | next); spare += divisor >> 32)
            digit--;
        high = (high << 32 | next) - digit * divisor;
        low = low << 32 | digit;
    }
    high >>= zeros;
#endif
    *remainder = high;
    return low;
}

struct division {
    struct halves quotient, remainder;
};

static inline struct division divide(struct halves a, struct halves b) {
    uint64_t remainder;
    if (b.high == 0) {
        uint64_t high = 0;
        if (a.high >= b.low) {
            high = a.high / b.low;
            a.high -= high * b.low;
        }
        uint64_t low = divide_narrow(a, b.low, &remainder);
        return (struct division){{low, high}, {remainder, 0}};
    }
    /* Dividing by the divisor's top 64 bits gives the quotient or one more. Halving `a` makes it fit. */
    int zeros = __builtin_clzll(b.high);
    uint64_t top = shift_left(b, zeros).high;
    uint64_t estimate = divide_narrow(shift_right(a, 1), top, &remainder) >> (63 - zeros);
    struct halves quotient = {estimate - (estimate != 0), 0};
    struct halves rest = subtract(a, multiply(quotient, b));
    if (!is_below(rest, b)) {
        quotient.low++;
        rest = subtract(rest, b);
    }
    return (struct division){quotient, rest};
}

static inline struct division divide_signed(struct halves a, struct halves b) {
    struct division result = divide(magnitude(a), magnitude(b));
    return (struct division){negate_if(is_negative(a) != is_negative(b), result.quotient),
                             negate_if(is_negative(a), result.remainder)};
}

static inline uint128 deliver(struct division result, uint128 *remainder) {
    if (remainder)
        *remainder = join(result.remainder);
    return join(result.quotient);
}

uint128 __udivti3(uint128 a, uint128 b) {
    return join(divide(split(a), split(b)).quotient);
}

uint128 __umodti3(uint128 a, uint128 b) {
    return join(divide(split(a), split(b)).remainder);
}

uint128 __udivmodti4(uint128 a, uint128 b, uint128 *remainder) {
    return deliver(divide(split(a), split(b)), remainder);
}

int128 __divti3(int128 a, int128 b) {
    return join(divide_signed(split(a), split(b)).quotient);
}

int128 __modti3(int128 a, int128 b) {
    return join(divide_signed(split(a), split(b)).remainder);
}

int128 __divmodti4(int128 a, int128 b, int128 *remainder) {
    return deliver(divide_signed(split(a), split(b)), (uint128 *)remainder);
}

#define INTEGER_POWER(name, real)                                                                            \
    real name(real base, int exponent) {                                                                     \
        unsigned bits = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent;                             \
        real power = bits & 1 ? base : 1;                                                                    \
        while (bits >>= 1) {                                                                                 \
            base *= base;                                                                                    \
            if (bits & 1)                                                                                    \
                power *= base;                                                                               \
        }                                                                                                    \
        return exponent < 0 ? 1 / power : power;                                                             \
    }

INTEGER_POWER(__powisf2, float)
INTEGER_POWER(__powidf2, double)
#if __LDBL_MANT_DIG__ == 64
INTEGER_POWER(__powixf2, long double)
#endif
INTEGER_POWER(__powitf2, _Float128)
