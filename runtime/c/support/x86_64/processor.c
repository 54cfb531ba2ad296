/* Ends the program, with a message, on a processor that lacks what it was compiled for.
 *
 * This runs before the C library has started, and is itself compiled for the level that it checks. So it calls
 * nothing, and only compares and branches.
 */
#include <unistd.h>

#include "system/system.h"
#include "system/unix/kernel.h"

enum { CANNOT_START = 127 };

#define FEATURES_LEAF 1
#define EXTENDED_FEATURES_LEAF 7
#define AMD_FEATURES_LEAF 0x80000001

enum {
    /* In ecx of FEATURES_LEAF: SSE3, SSSE3, cmpxchg16b, SSE4.1, SSE4.2 and popcnt. */
    V2_FEATURES = 1 << 0 | 1 << 9 | 1 << 13 | 1 << 19 | 1 << 20 | 1 << 23,
    /* And FMA, movbe, xgetbv, AVX and F16C. */
    V3_FEATURES = V2_FEATURES | 1 << 12 | 1 << 22 | 1 << 27 | 1 << 28 | 1 << 29,
    /* In ebx of EXTENDED_FEATURES_LEAF: BMI1, AVX2 and BMI2. */
    V3_EXTENDED_FEATURES = 1 << 3 | 1 << 5 | 1 << 8,
    /* In ecx of AMD_FEATURES_LEAF. */
    LZCNT = 1 << 5,
    /* Which registers the system saves. */
    XMM_AND_YMM = 1 << 1 | 1 << 2,
};

#define INLINE static inline __attribute__((always_inline))

struct answer {
    unsigned a, b, c, d;
};

INLINE struct answer ask(unsigned leaf) {
    unsigned a, b, c, d;
    __asm__ volatile("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(leaf), "c"(0));
    return (struct answer){a, b, c, d};
}

INLINE unsigned saved_registers(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

/* In assembly, since a compiler could test this with `andn`. */
INLINE int lacks(unsigned bits, unsigned wanted) {
    __asm__("and %1, %0" : "+r"(bits) : "r"(wanted) : "cc");
    return bits != wanted;
}

INLINE void refuse(const char *message, size_t length) {
#ifdef __APPLE__
    SYSTEM(write)(STDERR_FILENO, message, length);
    SYSTEM(_exit)(CANNOT_START);
#else
    KERNEL(write, STDERR_FILENO, message, length);
    KERNEL(exit_group, CANNOT_START);
#endif
    __builtin_unreachable();
}

__attribute__((noinline)) void __check_processor(void) {
    static const char message[] = "this program needs an x86-64-v2 processor\n";
    if (lacks(ask(FEATURES_LEAF).c, V2_FEATURES))
        refuse(message, sizeof message - 1);
}

/* Every x86-64 has the first level. */
void __check_processor_v1(void) {}

/* xgetbv implies leaf 13, and so leaf 7. */
__attribute__((noinline)) void __check_processor_v3(void) {
    static const char message[] = "this program needs an x86-64-v3 processor, with AVX2\n";
    if (lacks(ask(FEATURES_LEAF).c, V3_FEATURES) || lacks(saved_registers(), XMM_AND_YMM) ||
        lacks(ask(EXTENDED_FEATURES_LEAF).b, V3_EXTENDED_FEATURES) || lacks(ask(AMD_FEATURES_LEAF).c, LZCNT))
        refuse(message, sizeof message - 1);
}
