/* Asks the processor whether the string functions may use AVX2. */
#include "system/string/x86_64/vector.h"
#include "system/system.h"

enum {
    FEATURES_LEAF = 1,
    HAS_XGETBV_AND_AVX = 3 << 27,
    SAVES_XMM_AND_YMM = 3 << 1,
    EXTENDED_FEATURES_LEAF = 7,
    HAS_AVX2 = 1 << 5,
};

char __has_wide_vectors;

static int has_avx2(void) {
    unsigned a, b, c, d;
    __asm__ volatile("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(FEATURES_LEAF));
    if ((c & HAS_XGETBV_AND_AVX) != HAS_XGETBV_AND_AVX)
        return 0;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & SAVES_XMM_AND_YMM) != SAVES_XMM_AND_YMM)
        return 0;
    /* xgetbv implies leaf 13, and so leaf 7. */
    __asm__ volatile("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(EXTENDED_FEATURES_LEAF), "c"(0));
    return (b & HAS_AVX2) != 0;
}

void __examine_processor(void) {
    __has_wide_vectors = has_avx2();
}
