/* System calls by name, with up to six integers or pointers.

   KERNEL(read, fd, buffer, size) gives the kernel's own answer, in which a failure is a negated error
   number. POSIX(read, fd, buffer, size) turns a failure into -1 and errno. Part of
   unix/kernel.h. */
#pragma once
#include <errno.h>

#ifdef __aarch64__
#include <bits/aarch64/syscall.h>
#include "system/linux/aarch64/machine.h"
#else
#include <bits/x86_64/syscall.h>
#include "system/linux/x86_64/machine.h"
#endif

enum { KERNEL_SIGSET_SIZE = 8 };

/* The library keeps the signals below SIGRTMIN: a program can neither block nor handle them. A thread that
   serves a timer is never cancelled, so those two share a number. */
enum { CANCEL_SIGNAL = 32, TIMER_SIGNAL = CANCEL_SIGNAL, IDENTITY_SIGNAL };
#define LIBRARY_SIGNALS (1UL << (CANCEL_SIGNAL - 1) | 1UL << (IDENTITY_SIGNAL - 1))

/* The names that POSIX gives these. */
#define __NR_pread __NR_pread64
#define __NR_pwrite __NR_pwrite64

#define CALL_3(number, a, b, c, ...) call_kernel_3(number, (long)(a), (long)(b), (long)(c))
#define CALL_6(number, a, b, c, d, e, f, ...) \
    call_kernel_6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define EIGHTH(a, b, c, d, e, f, g, eighth, ...) eighth
#define CALL_PADDED(...) \
    EIGHTH(__VA_ARGS__, CALL_6, CALL_6, CALL_6, CALL_3, CALL_3, CALL_3, CALL_3, )(__VA_ARGS__, 0, 0, 0, 0)

#define KERNEL(...) CALL_PADDED(__NR_##__VA_ARGS__)
#define POSIX(...) __posix_result(CALL_PADDED(__NR_##__VA_ARGS__))

/* Only pthread_cancel brings this into a program. Without it, the address is null. */
extern struct cancellation {
    long (*call)(long number, const long words[6]);
    void (*test)(void);
    int has_handler;
} __cancellation __attribute__((weak));

#define CALL_CANCELLABLE(number, a, b, c, d, e, f, ...) \
    __cancellation.call(number, (const long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})
#define CALL_WAITING(...) \
    (&__cancellation ? CALL_CANCELLABLE(__VA_ARGS__, 0, 0, 0, 0, 0, 0) : CALL_PADDED(__VA_ARGS__))

#define KERNEL_WAITING(...) CALL_WAITING(__NR_##__VA_ARGS__)
#define WAITING(...) __posix_result(CALL_WAITING(__NR_##__VA_ARGS__))

static inline void test_cancellation(void) {
    if (&__cancellation)
        __cancellation.test();
}

long __posix_result(long answer);

/* Sets errno and returns -1. */
static inline int fail(int error) {
    return __posix_result(-error);
}

/* The advice that lets the kernel take pages back. */
#define UNWANTED_PAGES MADV_DONTNEED

/* Changes the size of an anonymous mapping, and perhaps its place. */
#define remap(start, old_size, new_size) KERNEL(mremap, start, old_size, new_size, MREMAP_MAYMOVE)

/* Each architecture's machine.c has these. */

void __set_thread_pointer(void *pointer);

/* A signal handler returns this far into it. An unwinder looks up the byte before a return address, and must
   not find another function there. */
enum { SIGNAL_RETURN_OFFSET = 4 };
void __return_from_signal(void);

/* What a new thread or process finds on top of its stack. It exits with the function's result. */
struct clone_start {
    int (*function)(void *);
    void *argument;
};

/* The kernel's clone, with the arguments in x86-64's order. Returns the id, or a negated error number. */
int __clone(long flags, struct clone_start *start, int *parent_id, int *child_id, void *pointer);

static inline int clone_calling(int (*function)(void *), void *argument, long flags, char *stack_top,
                                int *parent_id, int *child_id, void *pointer) {
    enum { STACK_ALIGNMENT = 16 };
    struct clone_start *start = (struct clone_start *)((long)stack_top & -STACK_ALIGNMENT) - 1;
    *start = (struct clone_start){function, argument};
    return __clone(flags, start, parent_id, child_id, pointer);
}

/* Ends the calling thread after unmapping memory that may hold its stack. */
_Noreturn void __unmap_and_exit(void *mapping, unsigned long size);
