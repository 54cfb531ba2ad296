/* The calls on an open file descriptor. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "system/unix/kernel.h"

ssize_t read(int fd, void *buffer, size_t size) {
    return POSIX(read, fd, buffer, size);
}

ssize_t write(int fd, const void *buffer, size_t size) {
    return POSIX(write, fd, buffer, size);
}

ssize_t pread(int fd, void *buffer, size_t size, off_t offset) {
    return POSIX(pread, fd, buffer, size, offset);
}

ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset) {
    return POSIX(pwrite, fd, buffer, size, offset);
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

int ftruncate(int fd, off_t size) {
    return POSIX(ftruncate, fd, size);
}
