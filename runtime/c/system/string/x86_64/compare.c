/* Comparing. Two strings are seldom aligned alike, so they are read unaligned, up to the nearer page end. */
#include <string.h>
#include <strings.h>

#include "system/string/x86_64/vector.h"

enum { WORTH_ALIGNING = 256 };

/* Defines compare_NAME, for at most `limit` bytes, which is not zero. VALUE gives a byte's rank. */
#define DEFINE_COMPARE(NAME, VALUE) \
    INLINE int NAME##_order(const char *a, const char *b, size_t at, size_t limit) { \
        return at < limit ? VALUE(a[at]) - VALUE(b[at]) : 0; \
    } \
    static __attribute__((noinline)) int compare_far_##NAME(const char *a, const char *b, size_t at, \
                                                            size_t limit) { \
        while (at < limit) { \
            size_t end = at + smaller(left_in_page(a + at), left_in_page(b + at)); \
            if (end < BLOCK) { \
                for (; at < smaller(end, limit); at++) \
                    if (!a[at] || VALUE(a[at]) != VALUE(b[at])) \
                        return VALUE(a[at]) - VALUE(b[at]); \
                continue; \
            } \
            if (__builtin_expect(end >= WIDE_BLOCK && __has_wide_vectors, 1)) { \
                size_t last = end - WIDE_BLOCK; \
                at -= smaller((uintptr_t)(a + at) % BLOCK, at); \
                if (at < last && NAME##_scan(a, (uintptr_t)b, &at, smaller(last, limit))) \
                    return NAME##_order(a, b, at, limit); \
                if (at < limit && NAME##_scan(a, (uintptr_t)b, &last, 0)) \
                    return NAME##_order(a, b, last, limit); \
                at = end; \
            } \
            for (; at < smaller(end, limit); at += BLOCK) { \
                at = smaller(at, end - BLOCK); \
                uint32_t hits = NAME##_in_32(a, (uintptr_t)b, at); \
                if (hits) \
                    return NAME##_order(a, b, at + __builtin_ctz(hits), limit); \
            } \
        } \
        return 0; \
    } \
    INLINE int compare_##NAME(const char *a, const char *b, size_t limit) { \
        size_t room = smaller(left_in_page(a), left_in_page(b)), at = 0; \
        if (__builtin_expect(room >= BLOCK + WIDE_BLOCK, 1)) { \
            uint32_t hits = NAME##_in_32(a, (uintptr_t)b, 0); \
            if (hits) \
                return NAME##_order(a, b, __builtin_ctz(hits), limit); \
            if (limit <= BLOCK) \
                return 0; \
            at = BLOCK - (uintptr_t)a % BLOCK; \
            if (__has_wide_vectors && NAME##_scan(a, (uintptr_t)b, &at, smaller(room - WIDE_BLOCK, limit))) \
                return NAME##_order(a, b, at, limit); \
            if (at >= limit) \
                return 0; \
        } \
        return compare_far_##NAME(a, b, at, limit); \
    }

DEFINE_COMPARE(different_or_zero, as_is)
DEFINE_COMPARE(different_letter_or_zero, lower_case)

int strcmp(const char *a, const char *b) {
    return compare_different_or_zero(a, b, NO_LIMIT);
}

int strncmp(const char *a, const char *b, size_t most) {
    return most ? compare_different_or_zero(a, b, most) : 0;
}

int strcasecmp(const char *a, const char *b) {
    return compare_different_letter_or_zero(a, b, NO_LIMIT);
}

int strncasecmp(const char *a, const char *b, size_t most) {
    return most ? compare_different_letter_or_zero(a, b, most) : 0;
}

INLINE int order_at(const char *a, const char *b, size_t at) {
    return as_is(a[at]) - as_is(b[at]);
}

static __attribute__((noinline)) int compare_bytewise(const char *a, const char *b, size_t size) {
    for (size_t at = 0; at < size; at++)
        if (a[at] != b[at])
            return order_at(a, b, at);
    return 0;
}

/* Two blocks, which may overlap or be the same. */
INLINE int compare_blocks(const char *a, const char *b, size_t first, size_t second) {
    uint32_t hits = different_in_32(a, (uintptr_t)b, first);
    if (hits)
        return order_at(a, b, first + __builtin_ctz(hits));
    hits = different_in_32(a, (uintptr_t)b, second);
    return hits ? order_at(a, b, second + __builtin_ctz(hits)) : 0;
}

INLINE int compare_over_64(const char *a, const char *b, size_t size) {
    size_t at = 0, last = size - WIDE_BLOCK;
    if (!__has_wide_vectors) {
        while (at < last && !different_in_64(a, (uintptr_t)b, at))
            at += WIDE_BLOCK;
        at = smaller(at, last);
        return compare_blocks(a, b, at, at + BLOCK);
    }
    if (size > WORTH_ALIGNING && !different_in_32(a, (uintptr_t)b, 0))
        at = BLOCK - (uintptr_t)a % BLOCK;
    if (different_scan(a, (uintptr_t)b, &at, last))
        return order_at(a, b, at);
    return different_scan(a, (uintptr_t)b, &last, last) ? order_at(a, b, last) : 0;
}

int memcmp(const void *a, const void *b, size_t size) {
    if (size > WIDE_BLOCK)
        return compare_over_64(a, b, size);
    if (size > BLOCK)
        return compare_blocks(a, b, 0, size - BLOCK);
    if (__builtin_expect(!size || left_in_page(a) < BLOCK || left_in_page(b) < BLOCK, 0))
        return compare_bytewise(a, b, size);
    uint32_t hits = different_in_32(a, (uintptr_t)b, 0) & (UINT32_MAX >> (BLOCK - size));
    return hits ? order_at(a, b, __builtin_ctz(hits)) : 0;
}
