/* System calls by name, with up to six integers or pointers.

   KERNEL(read, fd, buffer, size) gives the kernel's own answer, in which a failure is a negated error
   number. POSIX(read, fd, buffer, size) turns a failure into -1 and errno. */
#pragma once
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>

#ifdef __aarch64__
#include <bits/aarch64/syscall.h>
#include "system/linux/aarch64/machine.h"
#else
#include <bits/x86_64/syscall.h>
#include "system/linux/x86_64/machine.h"
#endif

enum { LARGEST_ERROR = 4095, KERNEL_SIGSET_SIZE = 8 };

#define CALL_3(number, a, b, c, ...) call_kernel_3(number, (long)(a), (long)(b), (long)(c))
#define CALL_6(number, a, b, c, d, e, f, ...) \
    call_kernel_6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define EIGHTH(a, b, c, d, e, f, g, eighth, ...) eighth
#define CALL_PADDED(...) \
    EIGHTH(__VA_ARGS__, CALL_6, CALL_6, CALL_6, CALL_3, CALL_3, CALL_3, CALL_3, )(__VA_ARGS__, 0, 0, 0, 0)

#define KERNEL(...) CALL_PADDED(__NR_##__VA_ARGS__)
#define POSIX(...) __posix_result(CALL_PADDED(__NR_##__VA_ARGS__))

long __posix_result(long answer);

static inline int is_failure(long answer) {
    return (unsigned long)answer >= -(unsigned long)LARGEST_ERROR;
}

/* Sets errno and returns -1. */
static inline int fail(int error) {
    return __posix_result(-error);
}

/* Inside a variadic function whose last named parameter is `last`: sets `variable` to the next argument. */
#define READ_OPTIONAL(variable, last) \
    do { \
        va_list rest; \
        va_start(rest, last); \
        variable = va_arg(rest, __typeof__(variable)); \
        va_end(rest); \
    } while (0)

/* Each architecture's machine.c has these. */

void __set_thread_pointer(void *pointer);

/* Where a signal handler returns to. */
void __return_from_signal(void);

/* Runs `entry`, which must not return, in a new thread. The kernel stores the thread's id in `id` and clears
   it when the thread ends. Returns the id, or a negated error number. */
int __clone_thread(long flags, void *stack_top, int *id, void *pointer, void (*entry)(void));

/* Ends the calling thread after unmapping memory that may hold its stack. */
_Noreturn void __unmap_and_exit(void *mapping, unsigned long size);
