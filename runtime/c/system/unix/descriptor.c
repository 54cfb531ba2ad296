/* The calls on an open file descriptor. */
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "system/unix/kernel.h"

/* macOS refuses to move more than INT_MAX bytes at once, where other systems move fewer than were asked. */
#ifdef __APPLE__
static size_t allowed_size(size_t size) {
    return size > INT_MAX && size <= SSIZE_MAX ? INT_MAX : size;
}

/* Keeps the buffers that fit, or else the start of the first that has any bytes, which it puts in `part`. */
static void shorten(const struct iovec **buffers, int *count, struct iovec *part) {
    size_t total = 0;
    for (int i = 0; i < *count && *count <= IOV_MAX; i++) {
        struct iovec next = (*buffers)[i];
        if (next.iov_len <= INT_MAX - total) {
            total += next.iov_len;
        } else if (total) {
            *count = i;
        } else {
            *part = (struct iovec){next.iov_base, allowed_size(next.iov_len)};
            *buffers = part;
            *count = 1;
        }
    }
}
#else
#define allowed_size(size) (size)
#define shorten(buffers, count, part) ((void)0)
#endif

ssize_t read(int fd, void *buffer, size_t size) {
    return WAITING(read, fd, buffer, allowed_size(size));
}

ssize_t write(int fd, const void *buffer, size_t size) {
    return WAITING(write, fd, buffer, allowed_size(size));
}

ssize_t pread(int fd, void *buffer, size_t size, off_t offset) {
    return WAITING(pread, fd, buffer, allowed_size(size), offset);
}

ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset) {
    return WAITING(pwrite, fd, buffer, allowed_size(size), offset);
}

ssize_t readv(int fd, const struct iovec *buffers, int count) {
    shorten(&buffers, &count, &(struct iovec){0});
    return WAITING(readv, fd, buffers, count);
}

ssize_t writev(int fd, const struct iovec *buffers, int count) {
    shorten(&buffers, &count, &(struct iovec){0});
    return WAITING(writev, fd, buffers, count);
}

ssize_t preadv(int fd, const struct iovec *buffers, int count, off_t offset) {
    shorten(&buffers, &count, &(struct iovec){0});
    return WAITING(preadv, fd, buffers, count, offset);
}

ssize_t pwritev(int fd, const struct iovec *buffers, int count, off_t offset) {
    shorten(&buffers, &count, &(struct iovec){0});
    return WAITING(pwritev, fd, buffers, count, offset);
}

off_t lseek(int fd, off_t offset, int origin) {
    return POSIX(lseek, fd, offset, origin);
}

int close(int fd) {
    return WAITING(close, fd);
}

int dup(int fd) {
    return POSIX(dup, fd);
}

int fcntl(int fd, int command, ...) {
    long argument;
    READ_OPTIONAL(argument, command);
    return command == F_SETLKW ? WAITING(fcntl, fd, command, argument) : POSIX(fcntl, fd, command, argument);
}

int flock(int fd, int operation) {
    return POSIX(flock, fd, operation);
}

int lockf(int fd, int command, off_t length) {
    struct flock range = {.l_type = command == F_ULOCK ? F_UNLCK : F_WRLCK, .l_whence = SEEK_CUR,
                          .l_len = length};
    switch (command) {
    case F_LOCK:
        return WAITING(fcntl, fd, F_SETLKW, &range);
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
    return WAITING(fsync, fd);
}

int fdatasync(int fd) {
    return WAITING(fdatasync, fd);
}

int ftruncate(int fd, off_t size) {
    return POSIX(ftruncate, fd, size);
}
