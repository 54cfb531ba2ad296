/* The calls on an open file descriptor. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "system/linux/kernel.h"

ssize_t read(int fd, void *buffer, size_t size) {
    return POSIX(read, fd, buffer, size);
}

ssize_t write(int fd, const void *buffer, size_t size) {
    return POSIX(write, fd, buffer, size);
}

ssize_t pread(int fd, void *buffer, size_t size, off_t offset) {
    return POSIX(pread64, fd, buffer, size, offset);
}

ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset) {
    return POSIX(pwrite64, fd, buffer, size, offset);
}

ssize_t readv(int fd, const struct iovec *buffers, int count) {
    return POSIX(readv, fd, buffers, count);
}

ssize_t writev(int fd, const struct iovec *buffers, int count) {
    return POSIX(writev, fd, buffers, count);
}

ssize_t preadv(int fd, const struct iovec *buffers, int count, off_t offset) {
    return POSIX(preadv, fd, buffers, count, offset);
}

ssize_t pwritev(int fd, const struct iovec *buffers, int count, off_t offset) {
    return POSIX(pwritev, fd, buffers, count, offset);
}

off_t lseek(int fd, off_t offset, int origin) {
    return POSIX(lseek, fd, offset, origin);
}

int close(int fd) {
    return POSIX(close, fd);
}

int dup(int fd) {
    return POSIX(dup, fd);
}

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

int fcntl(int fd, int command, ...) {
    long argument;
    READ_OPTIONAL(argument, command);
    return POSIX(fcntl, fd, command, argument);
}

int flock(int fd, int operation) {
    return POSIX(flock, fd, operation);
}

int lockf(int fd, int command, off_t length) {
    struct flock range = {.l_type = command == F_ULOCK ? F_UNLCK : F_WRLCK, .l_whence = SEEK_CUR,
                          .l_len = length};
    switch (command) {
    case F_LOCK:
        return POSIX(fcntl, fd, F_SETLKW, &range);
    case F_TLOCK:
    case F_ULOCK:
        return POSIX(fcntl, fd, F_SETLK, &range);
    case F_TEST:
        if (POSIX(fcntl, fd, F_GETLK, &range) < 0)
            return -1;
        return range.l_type == F_UNLCK ? 0 : fail(EACCES);
    default:
        return fail(EINVAL);
    }
}

int fsync(int fd) {
    return POSIX(fsync, fd);
}

int fdatasync(int fd) {
    return POSIX(fdatasync, fd);
}

void sync(void) {
    KERNEL(sync);
}

int ftruncate(int fd, off_t size) {
    return POSIX(ftruncate, fd, size);
}

int posix_fadvise(int fd, off_t offset, off_t length, int advice) {
    return -KERNEL(fadvise64, fd, offset, length, advice);
}

int posix_fallocate(int fd, off_t offset, off_t length) {
    return -KERNEL(fallocate, fd, 0, offset, length);
}
