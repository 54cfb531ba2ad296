/* Bit counts and byte swaps, under the names that gcc calls when it has no instruction for them. */
#include "support/halves.h"

int __popcountsi2(uint32_t a) {
    return __builtin_popcount(a);
}

int __popcountdi2(uint64_t a) {
    return __builtin_popcountll(a);
}

int __popcountti2(uint128 a) {
    return __popcountdi2(split(a).low) + __popcountdi2(split(a).high);
}

int __paritydi2(uint64_t a) {
    return __popcountdi2(a) & 1;
}

int __parityti2(uint128 a) {
    return __popcountti2(a) & 1;
}

int __clzdi2(uint64_t a) {
    return __builtin_clzll(a);
}

int __clzti2(uint128 a) {
    return split(a).high ? __clzdi2(split(a).high) : 64 + __clzdi2(split(a).low);
}

int __ctzdi2(uint64_t a) {
    return __builtin_ctzll(a);
}

int __ctzti2(uint128 a) {
    return split(a).low ? __ctzdi2(split(a).low) : 64 + __ctzdi2(split(a).high);
}

int __ffsdi2(uint64_t a) {
    return a ? 1 + __ctzdi2(a) : 0;
}

int __ffsti2(uint128 a) {
    return split(a).low | split(a).high ? 1 + __ctzti2(a) : 0;
}

/* The number of bits after the sign bit that equal it. */
int __clrsbdi2(int64_t a) {
    return __clzdi2((uint64_t)(a < 0 ? ~a : a) << 1 | 1);
}

uint32_t __bswapsi2(uint32_t a) {
    return __builtin_bswap32(a);
}

uint64_t __bswapdi2(uint64_t a) {
    return __builtin_bswap64(a);
}
