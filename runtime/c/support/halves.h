/* A 128-bit integer as two 64-bit halves.
 *
 * The support routines are what 128-bit operators compile to, so they must not use those operators.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef __int128 int128;
typedef unsigned __int128 uint128;

struct halves {
    uint64_t low, high;
};

union halves_or_whole {
    struct halves halves;
    uint128 whole;
};

static inline struct halves split(uint128 whole) {
    return (union halves_or_whole){.whole = whole}.halves;
}

static inline uint128 join(struct halves halves) {
    return (union halves_or_whole){.halves = halves}.whole;
}

static inline bool is_negative(struct halves a) {
    return (int64_t)a.high < 0;
}

static inline bool is_below(struct halves a, struct halves b) {
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

static inline struct halves subtract(struct halves a, struct halves b) {
    return (struct halves){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

static inline struct halves negate_if(bool condition, struct halves a) {
    return condition ? subtract((struct halves){0, 0}, a) : a;
}

static inline struct halves magnitude(struct halves a) {
    return negate_if(is_negative(a), a);
}

/* Both shifts take a count from 0 to 127. */
static inline struct halves shift_left(struct halves a, int count) {
    if (count >= 64)
        return (struct halves){0, a.low << (count - 64)};
    return (struct halves){a.low << count, a.high << count | a.low >> 1 >> (63 - count)};
}

static inline struct halves shift_right(struct halves a, int count) {
    if (count >= 64)
        return (struct halves){a.high >> (count - 64), 0};
    return (struct halves){a.low >> count | a.high << 1 << (63 - count), a.high >> count};
}

/* The low 128 bits of the product. */
static inline struct halves multiply(struct halves a, struct halves b) {
    uint64_t a0 = (uint32_t)a.low, a1 = a.low >> 32, b0 = (uint32_t)b.low, b1 = b.low >> 32;
    uint64_t first = a1 * b0 + (a0 * b0 >> 32), second = a0 * b1 + (uint32_t)first;
    uint64_t carried = a1 * b1 + (first >> 32) + (second >> 32);
    return (struct halves){a.low * b.low, carried + a.low * b.high + a.high * b.low};
}
