/* The instructions of Linux on AArch64 that C cannot say, and that are short enough to inline. */
#pragma once

#define VDSO_CLOCK_GETTIME "__kernel_clock_gettime"

/* 4, 16 or 64 KiB, as the kernel was built. */
extern unsigned long __page_size;
#define PAGE_SIZE __page_size

/* A thread's variables follow its thread pointer. */
enum { VARIABLES_LIE_ABOVE = 1 };

static inline long call_kernel_3(long number, long a, long b, long c) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}

static inline long call_kernel_6(long number, long a, long b, long c, long d, long e, long f) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

static inline void *thread_pointer(void) {
    void *pointer;
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}
