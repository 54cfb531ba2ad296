/* The calls on an open file descriptor that are Linux's own, and resizing a mapping. */
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int dup2(int from, int to) {
    if (from == to)
        return POSIX(fcntl, from, F_GETFD) < 0 ? -1 : to;
    return POSIX(dup3, from, to, 0);
}

int dup3(int from, int to, int flags) {
    return POSIX(dup3, from, to, flags);
}

int pipe(int ends[2]) {
    return POSIX(pipe2, ends, 0);
}

int pipe2(int ends[2], int flags) {
    return POSIX(pipe2, ends, flags);
}

void sync(void) {
    KERNEL(sync);
}

int posix_fadvise(int fd, off_t offset, off_t length, int advice) {
    return -KERNEL(fadvise64, fd, offset, length, advice);
}

int posix_fallocate(int fd, off_t offset, off_t length) {
    return -KERNEL(fallocate, fd, 0, offset, length);
}

void *mremap(void *address, size_t old_size, size_t new_size, int flags, ...) {
    void *new_address = NULL;
    if (flags & MREMAP_FIXED)
        READ_OPTIONAL(new_address, flags);
    return (void *)POSIX(mremap, address, old_size, new_size, flags, new_address);
}

ssize_t copy_file_range(int from, off_t *from_offset, int to, off_t *to_offset, size_t length, unsigned flags) {
    return POSIX(copy_file_range, from, from_offset, to, to_offset, length, flags);
}

int eventfd(unsigned count, int flags) {
    return POSIX(eventfd2, count, flags);
}

int eventfd_read(int fd, eventfd_t *count) {
    return read(fd, count, sizeof *count) < 0 ? -1 : 0;
}

int eventfd_write(int fd, eventfd_t count) {
    return write(fd, &count, sizeof count) < 0 ? -1 : 0;
}
