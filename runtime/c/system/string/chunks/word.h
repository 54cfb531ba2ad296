/* A chunk as a little-endian word, since an engine may have no vectors. A mark is any byte but zero. */
#pragma once
#include "system/string/common.h"

enum { CHUNK = 8, BITS_PER_BYTE = 8 };

typedef uint64_t chunk;

#define EACH_BYTE(byte) ((byte) * 0x0101010101010101ULL)

INLINE chunk spread(uint32_t word) {
    return (uint64_t)word << 32 | word;
}

/* Its marks are all alike, and so can be intersected. */
INLINE chunk mark_equal(chunk a, chunk b) {
    return ~((((a ^ b) & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | (a ^ b) | EACH_BYTE(0x7f));
}

INLINE chunk mark_different(chunk a, chunk b) {
    return a ^ b;
}

INLINE uint64_t bits_of(chunk marks) {
    return marks;
}

INLINE chunk lower_cases(chunk bytes) {
    chunk low = bytes & EACH_BYTE(0x7f);
    chunk from_a = low + EACH_BYTE(0x80 - 'A'), past_z = low + EACH_BYTE(0x7f - 'Z');
    return bytes | (from_a & ~(past_z | bytes) & EACH_BYTE(0x80)) >> 2;
}
