/* Memory mappings. */
#include <sys/mman.h>

#include "system/unix/kernel.h"

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    return (void *)POSIX(mmap, address, size, protection, flags, fd, offset);
}

int munmap(void *address, size_t size) {
    return POSIX(munmap, address, size);
}

int mprotect(void *address, size_t size, int protection) {
    return POSIX(mprotect, address, size, protection);
}

int msync(void *address, size_t size, int flags) {
    return WAITING(msync, address, size, flags);
}

int madvise(void *address, size_t size, int advice) {
    return POSIX(madvise, address, size, advice);
}

int posix_madvise(void *address, size_t size, int advice) {
    /* Linux's DONTNEED throws the contents away, which POSIX's must not. */
    return advice == POSIX_MADV_DONTNEED ? 0 : -KERNEL(madvise, address, size, advice);
}

int mincore(void *address, size_t size, unsigned char *resident) {
    return POSIX(mincore, address, size, resident);
}

int mlock(const void *address, size_t size) {
    return POSIX(mlock, address, size);
}

int munlock(const void *address, size_t size) {
    return POSIX(munlock, address, size);
}
