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

/* A signal handler returns this far into it. An unwinder looks up the byte before a return address, and must not
   find another function there. */
enum { SIGNAL_RETURN_OFFSET = 4 };
void __return_from_signal(void);

/* Runs `entry`, which must not return, in a new thread. The kernel stores the thread's id in `id` and clears
   it when the thread ends. Returns the id, or a negated error number. */
int __clone_thread(long flags, void *stack_top, int *id, void *pointer, void (*entry)(void));

/* Ends the calling thread after unmapping memory that may hold its stack. */
_Noreturn void __unmap_and_exit(void *mapping, unsigned long size);
