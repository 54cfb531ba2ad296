/* The calls on memory that are Linux's own. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include "system/unix/kernel.h"

void *mremap(void *address, size_t old_size, size_t new_size, int flags, ...) {
    void *new_address = NULL;
    if (flags & MREMAP_FIXED)
        READ_OPTIONAL(new_address, flags);
    return (void *)POSIX(mremap, address, old_size, new_size, flags, new_address);
}

int mlockall(int flags) {
    return POSIX(mlockall, flags);
}

int munlockall(void) {
    return POSIX(munlockall);
}

int memfd_create(const char *name, unsigned flags) {
    return POSIX(memfd_create, name, flags);
}

/* The break is the program's alone: malloc does not use it. The kernel always answers with where it now is. */
int brk(void *end) {
    return KERNEL(brk, end) == (long)end ? 0 : fail(ENOMEM);
}

void *sbrk(intptr_t change) {
    unsigned long end = KERNEL(brk, 0);
    return change && brk((void *)(end + change)) < 0 ? (void *)-1 : (void *)end;
}
