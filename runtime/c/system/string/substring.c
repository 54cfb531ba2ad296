/* Finding a string in another. Candidates are places where the needle's first and last bytes both match.
   If too many of them fail, Crochemore and Perrin's two-way search takes over, so time is always linear. */
#define _GNU_SOURCE
#include <string.h>
#include <strings.h>

#include "system/string/machine.h"

enum { FIRST_WINDOW = 256, FREE_COMPARISONS = 1024, COMPARISONS_PER_BYTE = 8 };

struct suffix {
    size_t start, period;
};

/* The needle's greatest suffix, in the order of bytes (`sign` 1) or its reverse (-1). */
static struct suffix greatest_suffix(const char *needle, size_t length, int sign) {
    struct suffix best = {0, 1};
    for (size_t next = 1; next < length; next++) {
        int order = sign * (needle[next] - needle[next - best.period]);
        if (order < 0) {
            best.period = next + 1 - best.start;
        } else if (order > 0) {
            /* A greater one starts within the last, unfinished period. */
            best.start = next - (next - best.start) % best.period;
            best.period = 1;
            next = best.start;
        }
    }
    return best;
}

static const char *two_way_search(const char *text, size_t size, const char *needle, size_t length) {
    struct suffix rising = greatest_suffix(needle, length, 1), falling = greatest_suffix(needle, length, -1);
    struct suffix right = rising.start > falling.start ? rising : falling;
    size_t cut = right.start, shift = right.period, kept_after_shift = length - shift;
    if (memcmp(needle, needle + shift, cut) != 0) {
        shift = (cut > length - cut ? cut : length - cut) + 1;
        kept_after_shift = 0;
    }
    /* The first `kept` bytes at `at` are known to match. */
    for (size_t at = 0, kept = 0; at + length <= size;) {
        size_t i = cut > kept ? cut : kept;
        while (i < length && needle[i] == text[at + i])
            i++;
        if (i < length) {
            at += i - cut + 1;
            kept = 0;
        } else if (kept >= cut || memcmp(needle + kept, text + at + kept, cut - kept) == 0) {
            return text + at;
        } else {
            at += shift;
            kept = kept_after_shift;
        }
    }
    return NULL;
}

/* A bit for each candidate among the `count` places from `text`, or the first BLOCK of them. */
INLINE uint32_t find_candidates(const char *text, size_t count, const char *needle, size_t last) {
    uint32_t candidates = 0;
    if (count >= BLOCK || (left_in_page(text) >= BLOCK && left_in_page(text + last) >= BLOCK)) {
        candidates = byte_in_32(text, repeat_byte(needle[0]), 0) &
                     byte_in_32(text, repeat_byte(needle[last]), last);
        return count >= BLOCK ? candidates : candidates & ((1U << count) - 1);
    }
    for (size_t i = 0; i < count; i++)
        candidates |= (uint32_t)(text[i] == needle[0] && text[i + last] == needle[last]) << i;
    return candidates;
}

void *memmem(const void *haystack, size_t size, const void *needle, size_t length) {
    const char *text = haystack;
    if (length > size)
        return NULL;
    if (length <= 1)
        return length ? memchr(text, *(const char *)needle, size) : (void *)text;
    size_t places = size - length + 1, compared = 0;
    for (size_t at = 0; at < places; at += BLOCK) {
        uint32_t candidates = find_candidates(text + at, places - at, needle, length - 1);
        for (; candidates; candidates &= candidates - 1) {
            const char *place = text + at + __builtin_ctz(candidates);
            if (memcmp(place, needle, length) == 0)
                return (void *)place;
            compared += length;
            if (compared > FREE_COMPARISONS + at * COMPARISONS_PER_BYTE)
                return (void *)two_way_search(text + at, size - at, needle, length);
        }
    }
    return NULL;
}

/* Measures the text in windows that double, so that an early match costs little however long the text is. */
char *strstr(const char *text, const char *needle) {
    if (!needle[0])
        return (char *)text;
    text = strchr(text, needle[0]);
    if (!text || !needle[1])
        return (char *)text;
    size_t length = strlen(needle);
    for (size_t window = FIRST_WINDOW + 2 * length;; window *= 2) {
        size_t size = strnlen(text, window);
        char *found = memmem(text, size, needle, length);
        if (found || size < window)
            return found;
        text += size - length + 1;
    }
}

char *strcasestr(const char *text, const char *needle) {
    size_t length = strlen(needle);
    do {
        if (strncasecmp(text, needle, length) == 0)
            return (char *)text;
    } while (*text++);
    return NULL;
}
