/* The calls on an open file descriptor that are Linux's own. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/eventfd.h>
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

int syncfs(int fd) {
    return POSIX(syncfs, fd);
}

int sync_file_range(int fd, off_t offset, off_t length, unsigned flags) {
    return WAITING(sync_file_range, fd, offset, length, flags);
}

int close_range(unsigned first, unsigned last, int flags) {
    return POSIX(close_range, first, last, flags);
}

void closefrom(int first) {
    first = first < 0 ? 0 : first;
    if (KERNEL(close_range, first, ~0U, 0) < 0) /* Linux has it since 5.9 */
        for (int fd = first, end = getdtablesize(); fd < end; fd++)
            KERNEL(close, fd);
}

ssize_t readahead(int fd, off_t offset, size_t length) {
    return POSIX(readahead, fd, offset, length);
}

int fallocate(int fd, int mode, off_t offset, off_t length) {
    return WAITING(fallocate, fd, mode, offset, length);
}

ssize_t splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t length, unsigned flags) {
    return WAITING(splice, from, from_offset, to, to_offset, length, flags);
}

ssize_t vmsplice(int fd, const struct iovec *buffers, size_t count, unsigned flags) {
    return WAITING(vmsplice, fd, buffers, count, flags);
}

ssize_t tee(int from, int to, size_t length, unsigned flags) {
    return WAITING(tee, from, to, length, flags);
}

int posix_fadvise(int fd, off_t offset, off_t length, int advice) {
    return -KERNEL(fadvise64, fd, offset, length, advice);
}

int posix_fallocate(int fd, off_t offset, off_t length) {
    return -KERNEL(fallocate, fd, 0, offset, length);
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
