/* What `__builtin___clear_cache` calls, so that code that was just written can run. */
#include <stdint.h>

/* CTR_EL0 has the logarithm of the words in each cache's shortest line. */
enum { INSTRUCTION_LINE = 0, DATA_LINE = 16 };

static uintptr_t line_bytes(int field) {
    uintptr_t geometry;
    __asm__("mrs %0, ctr_el0" : "=r"(geometry));
    return 4 << (geometry >> field & 15);
}

void __clear_cache(void *start, void *end) {
    uintptr_t step = line_bytes(DATA_LINE);
    for (uintptr_t line = (uintptr_t)start & -step; line < (uintptr_t)end; line += step)
        __asm__ volatile("dc cvau, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    step = line_bytes(INSTRUCTION_LINE);
    for (uintptr_t line = (uintptr_t)start & -step; line < (uintptr_t)end; line += step)
        __asm__ volatile("ic ivau, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish; isb" : : : "memory");
}
