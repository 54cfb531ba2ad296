/* Calls of libSystem, which is the only stable way to the kernel of macOS.

   The bundled libc defines the same names, so an import is spelled `libSystem$NAME`, and the linker drops
   that prefix. It has the type that our own header gives NAME. */
#pragma once
#include <errno.h>

#define IMPORT(name) __asm__("libSystem$" name)

#define IMPORTED(name, variant) \
    ({ \
        extern __typeof__(name) __libSystem_##name IMPORT(#name variant); \
        __libSystem_##name; \
    })
#define SYSTEM(name) IMPORTED(name, "")

/* On x86-64 the bare names of some functions belong to an older ABI, as with 32-bit inode numbers. */
#ifdef __aarch64__
#define SYSTEM_VARIANT(name, variant) SYSTEM(name)
enum { PAGE_SIZE = 16384 };
#else
#define SYSTEM_VARIANT(name, variant) IMPORTED(name, variant)
enum { PAGE_SIZE = 4096 };
#endif
#define SYSTEM_INODE64(name) SYSTEM_VARIANT(name, "$INODE64")

#define POSIX(name, ...) ((long)SYSTEM(name)(__VA_ARGS__))

#define KERNEL(...) \
    ({ \
        int *kernel_error = &errno, earlier_error = *kernel_error; \
        long kernel_answer = POSIX(__VA_ARGS__); \
        if (kernel_answer == -1) \
            kernel_answer = -*kernel_error; \
        *kernel_error = earlier_error; \
        kernel_answer; \
    })

/* Sets errno and returns -1. */
static inline int fail(int error) {
    errno = error;
    return -1;
}

/* The advice that lets the kernel take pages back. */
#define UNWANTED_PAGES MADV_FREE

/* Changes the size of an anonymous mapping, and perhaps its place. Answers as KERNEL does. */
long __remap(void *start, size_t old_size, size_t new_size);
#define remap __remap
