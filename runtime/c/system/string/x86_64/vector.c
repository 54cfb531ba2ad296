/* Asks the processor whether the string functions may use AVX2. */
#include "system/string/x86_64/vector.h"

enum {
    FEATURES_LEAF = 1,
    HAS_XGETBV_AND_AVX = 3 << 27,
    SAVES_XMM_AND_YMM = 3 << 1,
    EXTENDED_FEATURES_LEAF = 7,
    HAS_AVX2 = 1 << 5,
};

unsigned char __vector_width;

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

/* Threads that race here all store the same answer. */
__attribute__((noinline, cold)) int __find_vector_width(void) {
    int is_wide = has_avx2();
    __vector_width = is_wide ? WIDTH_WIDE : WIDTH_NARROW;
    return is_wide;
}
