/* The forward searches, which several string functions expand in place. */
#pragma once
#include "system/string/x86_64/vector.h"

/* How far a search for a sample goes before it is worth setting it up again, aligned. */
enum { MOST_UNALIGNED = 512 };

/* Goes on with a search from offset `at`, in aligned blocks. */
#define DEFINE_ALIGNED_FIND(NAME, WANTED) \
    INLINE size_t find_aligned_##NAME(const char *text, WANTED wanted, size_t at, size_t limit) { \
        while (at < limit) { \
            uintptr_t address = (uintptr_t)text + at; \
            if (__builtin_expect(address % WIDE_BLOCK == 0 && __has_wide_vectors, 1)) { \
                NAME##_scan(text, wanted, &at, limit - 1); \
                break; \
            } \
            size_t skew = address % BLOCK; \
            uint32_t hits = NAME##_in_32(text, wanted, at - skew) >> skew; \
            if (hits) \
                return at + __builtin_ctz(hits); \
            at += BLOCK - skew; \
        } \
        return at; \
    }

/* Defines find_NAME, as machine.h describes it. The first blocks start at the text, so that how many a short
   string takes does not depend on its address. */
#define DEFINE_FIND(NAME) \
    DEFINE_ALIGNED_FIND(NAME, uint32_t) \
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
        return find_aligned_##NAME(text, word, at, limit); \
    }

/* The same for a sample. Each block would spread its three bytes anew, so the scan starts at once. */
#define DEFINE_SAMPLE_FIND(NAME) \
    DEFINE_ALIGNED_FIND(NAME, struct sample) \
    INLINE size_t find_##NAME(const char *text, struct sample sample, size_t limit) { \
        size_t at = 0, room = smaller(left_in_page(text), MOST_UNALIGNED); \
        if (__builtin_expect(room >= WIDE_BLOCK && __has_wide_vectors, 1)) { \
            if (NAME##_scan(text, sample, &at, smaller(room - WIDE_BLOCK, limit - 1)) || at >= limit) \
                return at; \
            at -= (uintptr_t)text % WIDE_BLOCK; \
        } \
        return find_aligned_##NAME(text, sample, at, limit); \
    }

DEFINE_FIND(zero)
DEFINE_FIND(byte)
DEFINE_FIND(byte_or_zero)
DEFINE_SAMPLE_FIND(sample)
DEFINE_SAMPLE_FIND(sample_or_zero)
