/* Comparing. Two strings are seldom aligned alike, so they are read unaligned, up to the nearer page end. */
#include <string.h>
#include <strings.h>

#include "system/string/words/words.h"

INLINE int compare_strings(const char *a, const char *b, size_t limit) {
    for (size_t at = 0; at < limit; at++) {
        size_t end = smaller(at + smaller(left_in_page(a + at), left_in_page(b + at)), limit);
        for (; at + WORD < end; at += WORD) {
            uint64_t bytes = WORD_64(a + at), hits = zeros_in(bytes) | (bytes ^ WORD_64(b + at));
            if (hits) {
                at += first_hit(hits);
                break;
            }
        }
        if (!a[at] || a[at] != b[at])
            return as_is(a[at]) - as_is(b[at]);
    }
    return 0;
}

int strcmp(const char *a, const char *b) {
    return compare_strings(a, b, NO_LIMIT);
}

int strncmp(const char *a, const char *b, size_t most) {
    return compare_strings(a, b, most);
}

int strncasecmp(const char *a, const char *b, size_t most) {
    for (size_t at = 0; at < most; at++)
        if (!a[at] || lower_case(a[at]) != lower_case(b[at]))
            return lower_case(a[at]) - lower_case(b[at]);
    return 0;
}

int strcasecmp(const char *a, const char *b) {
    return strncasecmp(a, b, NO_LIMIT);
}

int memcmp(const void *first, const void *second, size_t size) {
    const char *a = first, *b = second;
    size_t at = 0;
    while (size - at >= WORD && WORD_64(a + at) == WORD_64(b + at))
        at += WORD;
    for (; at < size; at++)
        if (a[at] != b[at])
            return as_is(a[at]) - as_is(b[at]);
    return 0;
}
