/* A chunk as a vector of 16 bytes. A mark is a byte of ones. */
#pragma once
#include "system/string/common.h"

enum { CHUNK = 16, BITS_PER_BYTE = 4 };

typedef unsigned char chunk __attribute__((vector_size(CHUNK)));
typedef uint16_t chunk_of_16 __attribute__((vector_size(CHUNK)));
typedef uint32_t chunk_of_32 __attribute__((vector_size(CHUNK)));
typedef uint64_t chunk_of_64 __attribute__((vector_size(CHUNK)));

INLINE chunk spread(uint32_t word) {
    return (chunk)((chunk_of_32){0} | word);
}

INLINE chunk mark_equal(chunk a, chunk b) {
    return (chunk)(a == b);
}

INLINE chunk mark_different(chunk a, chunk b) {
    return (chunk)(a != b);
}

/* NEON cannot gather one bit of each byte, but it can the middle eight of each two. */
INLINE uint64_t bits_of(chunk marks) {
    chunk middles = (chunk)((chunk_of_16)marks >> 4);
    return ((chunk_of_64)__builtin_shufflevector(middles, middles, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22,
                                                 24, 26, 28, 30))[0];
}

INLINE chunk lower_cases(chunk bytes) {
    return bytes | ((chunk)(bytes - 'A' <= 'Z' - 'A') & ('a' - 'A'));
}
