/* Finding a string in another. Candidates are places where the needle's first, middle and last bytes match.
   If too many of them fail, Crochemore and Perrin's two-way search takes over, so time is always linear. */
#define _GNU_SOURCE
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "system/string/machine.h"

/* Effort is counted in bytes compared. */
enum { FIRST_WINDOW = 256, FREE_EFFORT = 2048, EFFORT_PER_BYTE = 8, EFFORT_PER_CANDIDATE = 48 };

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

/* Measures the text in windows that double, so that an early match costs little however long the text is. */
static const char *two_way_search_in_string(const char *text, const char *needle, size_t length) {
    for (size_t window = FIRST_WINDOW + 2 * length;; window *= 2) {
        size_t size = strnlen(text, window);
        const char *found = two_way_search(text, size, needle, length);
        if (found || size < window)
            return found;
        text += size - length + 1;
    }
}

INLINE struct sample sample_of(const char *needle, size_t last) {
    size_t middle = last / 2;
    return (struct sample){repeat_byte(needle[0]), repeat_byte(needle[middle]), repeat_byte(needle[last]),
                           last, last - middle};
}

/* Whether a search for a sample, from `at` bytes into the text, stays out of the page before the text. */
INLINE bool may_sample(const char *text, size_t at) {
    return (uintptr_t)text % SMALLEST_PAGE + at >= BLOCK;
}

/* Tries `places` places, of which the first lies wholly in the text. A string also ends at its terminator. */
INLINE const char *search(const char *text, size_t places, const char *needle, size_t length,
                          bool is_string) {
    size_t last = length - 1, effort = 0;
    const char *ends = text + last;
    struct sample sample = sample_of(needle, last);
    for (size_t at = 0; at < places && (!is_string || ends[at]);) {
        if (text[at] == needle[0] && ends[at] == needle[last]) {
            if (memcmp(text + at, needle, length) == 0)
                return text + at;
            effort += EFFORT_PER_CANDIDATE + length;
            if (effort > FREE_EFFORT + at * EFFORT_PER_BYTE)
                return is_string ? two_way_search_in_string(text + at, needle, length)
                                 : two_way_search(text + at, places + last - at, needle, length);
        }
        if (++at < places && may_sample(text, at))
            at += is_string ? find_sample_or_zero(ends + at, sample, NO_LIMIT)
                            : find_sample(ends + at, sample, places - at);
    }
    return NULL;
}

void *memmem(const void *text, size_t size, const void *needle, size_t length) {
    if (length > size)
        return NULL;
    if (length <= 1)
        return length ? memchr(text, *(const char *)needle, size) : (void *)text;
    return (void *)search(text, size - length + 1, needle, length, false);
}

static __attribute__((noinline)) const char *search_string(const char *text, const char *needle) {
    size_t length = strlen(needle);
    return strnlen(text, length) < length ? NULL : search(text, NO_LIMIT, needle, length, true);
}

/* A short text seldom holds even the needle's start, and then nothing needs to be measured. */
char *strstr(const char *text, const char *needle) {
    if (!needle[0])
        return (char *)text;
    if (!needle[1])
        return strchr(text, needle[0]);
    if (!text[0] || !text[1])
        return NULL;
    if (may_sample(text, 0)) {
        size_t last = needle[2] ? 2 : 1;
        text += find_sample_or_zero(text + last, sample_of(needle, last), NO_LIMIT);
        if (!text[last])
            return NULL;
    }
    return (char *)search_string(text, needle);
}

char *strcasestr(const char *text, const char *needle) {
    size_t length = strlen(needle);
    do {
        if (strncasecmp(text, needle, length) == 0)
            return (char *)text;
    } while (*text++);
    return NULL;
}
