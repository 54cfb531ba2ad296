/* Comparing. Two strings are seldom aligned alike, so they are read unaligned, up to the nearer page end. */
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "system/string/chunks/chunks.h"

INLINE int order_at(const char *a, const char *b, size_t at, bool ignores_case) {
    return ignores_case ? lower_case(a[at]) - lower_case(b[at]) : as_is(a[at]) - as_is(b[at]);
}

INLINE uint64_t different_or_zero(const char *a, const char *b, bool ignores_case) {
    chunk marks = ignores_case ? mark_different(lower_cases(CHUNK_AT(a)), lower_cases(CHUNK_AT(b)))
                               : mark_different(CHUNK_AT(a), CHUNK_AT(b));
    return bits_of(marks | mark_zero(a, 0));
}

INLINE int compare_strings(const char *a, const char *b, size_t limit, bool ignores_case) {
    for (size_t at = 0; at < limit;) {
        size_t end = at + smaller(left_in_page(a + at), left_in_page(b + at));
        if (end < CHUNK) {
            int order = order_at(a, b, at, ignores_case);
            if (order || !a[at++])
                return order;
            continue;
        }
        /* The last chunk before a page's end takes in bytes that have been compared already. */
        size_t last = end - CHUNK, stop = smaller(last + 1, limit);
        for (at = smaller(at, last); at < stop; at += CHUNK) {
            uint64_t hits = different_or_zero(a + at, b + at, ignores_case);
            if (hits) {
                at += first_hit(hits);
                return at < limit ? order_at(a, b, at, ignores_case) : 0;
            }
        }
    }
    return 0;
}

int strcmp(const char *a, const char *b) {
    return compare_strings(a, b, NO_LIMIT, false);
}

int strncmp(const char *a, const char *b, size_t most) {
    return compare_strings(a, b, most, false);
}

int strncasecmp(const char *a, const char *b, size_t most) {
    return compare_strings(a, b, most, true);
}

int strcasecmp(const char *a, const char *b) {
    return strncasecmp(a, b, NO_LIMIT);
}

INLINE uint64_t different(const char *a, const char *b, size_t at) {
    return bits_of(mark_different(CHUNK_AT(a + at), CHUNK_AT(b + at)));
}

int memcmp(const void *first, const void *second, size_t size) {
    const char *a = first, *b = second;
    size_t at = 0;
    uint64_t hits;
    if (size >= CHUNK) {
        for (size_t last = size - CHUNK; at < last; at += CHUNK)
            if ((hits = different(a, b, at)))
                return order_at(a, b, at + first_hit(hits), false);
        at = size - CHUNK;
        hits = different(a, b, at);
    } else if (size && left_in_page(a) >= CHUNK && left_in_page(b) >= CHUNK) {
        hits = hits_below(different(a, b, 0), size);
    } else {
        while (at < size && a[at] == b[at])
            at++;
        hits = at < size;
    }
    return hits ? order_at(a, b, at + first_hit(hits), false) : 0;
}
