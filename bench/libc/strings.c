/* The mem* and str* functions, on strings of mixed lengths and alignments that stay in the cache. */
#include <string.h>
#include <strings.h>

#include "measure.h"

enum { MOST_CASES = 128, SHORT_AREA = 12 << 10, AREA = 256 << 10, BYTES_PER_TRY = 4 << 20, CALL_COST = 128 };

/* `a` and `b` hold the same letters. */
static struct {
    char *a, *b;
    size_t length;
} cases[MOST_CASES];
static int case_count;
static volatile size_t sink;

/* Calls go through a volatile pointer, so that no compiler expands or moves them. */
#define WORKLOADS(X) \
    X(memcpy, b, a, length) \
    X(memmove, b + 1, b, length - 1) \
    X(memset, b, 'x', length) \
    X(memcmp, a, b, length) \
    X(memchr, a, '!', length) \
    X(strlen, a) \
    X(strnlen, a, length) \
    X(strchr, a, '!') \
    X(strrchr, a, 'e') \
    X(strcmp, a, b) \
    X(strncmp, a, b, length) \
    X(strcasecmp, a, b) \
    X(strcpy, b, a) \
    X(strncpy, b, a, length) \
    X(strspn, a, "abcdefghijklmno") \
    X(strcspn, a, " ,;\n") \
    X(strstr, a, "encode")

#define DEFINE_WORK(name, ...) \
    static void run_##name(long steps) { \
        __typeof__(name) *volatile function = name; \
        for (long round = steps / case_count; round > 0; round--) \
            for (int i = 0; i < case_count; i++) { \
                char *a = cases[i].a, *b = cases[i].b; \
                size_t length = cases[i].length; \
                sink = (size_t)function(__VA_ARGS__); \
            } \
    }
WORKLOADS(DEFINE_WORK)

static void make_cases(size_t shortest, size_t longest) {
    static char area[2 * AREA + 1000];
    char *a = area, *b = area + AREA + 1000;
    char *end = a + (longest < SHORT_AREA ? SHORT_AREA : AREA - 2 * longest);
    uint64_t seed = 1;
    for (case_count = 0; case_count < MOST_CASES && a < end; case_count++) {
        size_t length = shortest + below(&seed, longest - shortest + 1);
        for (size_t i = 0; i < length; i++)
            a[i] = b[i] = 'a' + below(&seed, 15);
        a[length] = b[length] = '\0';
        cases[case_count].a = a;
        cases[case_count].b = b;
        cases[case_count].length = length;
        a += length + 1 + below(&seed, 32);
        b += length + 1 + below(&seed, 32);
    }
}

static void measure_lengths(const char *function, void (*work)(long)) {
    static const size_t bounds[] = {1, 32, 256, 2048, 32768};
    for (size_t i = 0; i + 1 < sizeof bounds / sizeof *bounds; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s %zu-%zu", function, bounds[i], bounds[i + 1]);
        make_cases(bounds[i], bounds[i + 1]);
        measure(name, work, BYTES_PER_TRY / (bounds[i + 1] / 2 + CALL_COST) / case_count * case_count);
    }
}

int main(void) {
#define MEASURE(name, ...) measure_lengths(#name, run_##name);
    WORKLOADS(MEASURE)
}
