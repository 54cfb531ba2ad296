/* The instructions of Linux on x86-64 that C cannot say, and that are short enough to inline. */
#pragma once

#define VDSO_CLOCK_GETTIME "__vdso_clock_gettime"

enum { PAGE_SIZE = 4096 };

/* A thread's variables end at its thread pointer. */
enum { VARIABLES_LIE_ABOVE = 0 };

static inline long call_kernel_3(long number, long a, long b, long c) {
    long result;
    __asm__ volatile("syscall" : "=a"(result) : "a"(number), "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return result;
}

static inline long call_kernel_6(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

static inline void *thread_pointer(void) {
    void *pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}
