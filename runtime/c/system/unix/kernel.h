/* How the code that Linux, macOS and WASI share reaches the system.

   Each system's kernel.h defines KERNEL(read, fd, buffer, size), in whose answer a failure is a negated error
   number and errno is left alone; POSIX(read, fd, buffer, size), which gives -1 and errno; `fail`;
   PAGE_SIZE; and what the allocator needs, `remap` and UNWANTED_PAGES.

   WAITING and KERNEL_WAITING are POSIX and KERNEL for a call at which a thread may be cancelled, which
   `test_cancellation` does without a call. Only Linux cancels threads. */
#pragma once
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>

#ifdef __APPLE__
#include "system/macos/kernel.h"
#elif defined __wasi__
#include "system/wasip1/kernel.h"
#else
#include "system/linux/kernel.h"
#endif

#ifndef __linux__
#define WAITING POSIX
#define KERNEL_WAITING KERNEL
#define test_cancellation() ((void)0)
#endif

enum { LARGEST_ERROR = 4095 };

static inline int is_failure(long answer) {
    return (unsigned long)answer >= -(unsigned long)LARGEST_ERROR;
}

/* Inside a variadic function whose last named parameter is `last`: sets `variable` to the next argument. */
#define READ_OPTIONAL(variable, last) \
    do { \
        va_list rest; \
        va_start(rest, last); \
        variable = va_arg(rest, __typeof__(variable)); \
        va_end(rest); \
    } while (0)

/* Tells the processor that this is a loop that waits for another one. */
static inline void spin_hint(void) {
#ifdef __aarch64__
    __asm__ volatile("yield");
#elif defined __x86_64__
    __asm__ volatile("pause");
#endif
}
