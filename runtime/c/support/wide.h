/* What both software floating point and fma need of 128-bit integers. */
#pragma once
#include <stdint.h>

typedef unsigned __int128 uint128;

struct product {
    uint128 high, low;
};

/* For a number other than zero. */
static inline int leading_zeros(uint128 a) {
    return a >> 64 ? __builtin_clzll((uint64_t)(a >> 64)) : 64 + __builtin_clzll((uint64_t)a);
}

static inline struct product full_product(uint128 a, uint128 b) {
    uint64_t a0 = (uint64_t)a, a1 = (uint64_t)(a >> 64), b0 = (uint64_t)b, b1 = (uint64_t)(b >> 64);
    uint128 lowest = (uint128)a0 * b0, first = (uint128)a1 * b0 + (lowest >> 64);
    uint128 second = (uint128)a0 * b1 + (uint64_t)first;
    uint128 high = (uint128)a1 * b1 + (first >> 64) + (second >> 64);
    return (struct product){high, second << 64 | (uint64_t)lowest};
}
