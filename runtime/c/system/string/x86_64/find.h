/* The search for a byte, which several string functions expand in place. It reads whole blocks, and so
   beyond a string's ends, but never from a page that holds none of the string. */
#pragma once
#include "system/string/x86_64/vector.h"

/* Defines find_NAME, which returns the offset of the first hit. If there is none below `limit`, which is
   not zero, the result is `limit` or more. The first blocks start at the text, so that how many a short
   string takes does not depend on its address. The others are aligned. */
#define DEFINE_FIND(NAME) \
    INLINE size_t find_##NAME(const char *text, uint32_t word, size_t limit) { \
        size_t at = 0; \
        uint32_t hits; \
        if (__builtin_expect(left_in_page(text) >= WIDE_BLOCK, 1)) { \
            if ((hits = NAME##_in_32(text, word, 0))) \
                return __builtin_ctz(hits); \
            if (limit <= BLOCK) \
                return limit; \
            if ((hits = NAME##_in_32(text, word, BLOCK))) \
                return BLOCK + __builtin_ctz(hits); \
            at = WIDE_BLOCK - (uintptr_t)text % WIDE_BLOCK; \
        } \
        while (at < limit) { \
            uintptr_t address = (uintptr_t)text + at; \
            if (__builtin_expect(address % WIDE_BLOCK == 0 && __has_wide_vectors, 1)) { \
                NAME##_scan(text, word, &at, limit - 1); \
                break; \
            } \
            size_t skew = address % BLOCK; \
            if ((hits = NAME##_in_32(text, word, at - skew) >> skew)) \
                return at + __builtin_ctz(hits); \
            at += BLOCK - skew; \
        } \
        return at; \
    }

DEFINE_FIND(zero)
DEFINE_FIND(byte)
DEFINE_FIND(byte_or_zero)
