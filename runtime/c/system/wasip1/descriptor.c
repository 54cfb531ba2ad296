/* Descriptors. WASI cannot duplicate one, so the program's numbers are its own, and several may stand for
   one of the engine's. That also keeps the preopened directories out of the program's way. */
#include <unistd.h>

#include "system/wasip1/files.h"

#undef __wasi_fcntl

/* For each descriptor, the engine's plus one, or zero. */
static int engine_numbers[MOST_DESCRIPTORS] = {STDIN_FILENO + 1, STDOUT_FILENO + 1, STDERR_FILENO + 1};
/* Nothing can execute another program, so this is only kept. */
static char descriptor_flags[MOST_DESCRIPTORS];

static int is_in_range(int fd) {
    return fd >= 0 && fd < MOST_DESCRIPTORS;
}

int __engine_descriptor(int fd) {
    return is_in_range(fd) ? engine_numbers[fd] - 1 : -1;
}

int __add_descriptor(int engines, int least) {
    for (int fd = least; fd < MOST_DESCRIPTORS; fd++) {
        if (!engine_numbers[fd]) {
            engine_numbers[fd] = engines + 1;
            descriptor_flags[fd] = 0;
            return fd;
        }
    }
    return -EMFILE;
}

int __wasi_close(int fd) {
    int engines = __engine_descriptor(fd);
    if (engines < 0)
        return -EBADF;
    engine_numbers[fd] = 0;
    for (int other = 0; other < MOST_DESCRIPTORS; other++)
        if (engine_numbers[other] == engines + 1)
            return 0;
    return WASI(fd_close, engines);
}

int dup2(int from, int to) {
    int engines = __engine_descriptor(from);
    if (engines < 0 || !is_in_range(to))
        return fail(EBADF);
    if (from == to)
        return to;
    __wasi_close(to);
    return __add_descriptor(engines, to);
}

int pipe2(int ends[2], int flags) {
    return fail(ENOSYS);
}

int pipe(int ends[2]) {
    return pipe2(ends, 0);
}

/* Engines may write only the first buffer, and POSIX allows that. */
#define TRANSFER(name, fd, ...) \
    size_t done; \
    int answer = WASI(name, __engine_descriptor(fd), __VA_ARGS__, &done); \
    return answer ? answer : (long)done

long __wasi_readv(int fd, const struct iovec *buffers, int count) {
    TRANSFER(fd_read, fd, buffers, count);
}

long __wasi_writev(int fd, const struct iovec *buffers, int count) {
    TRANSFER(fd_write, fd, buffers, count);
}

long __wasi_preadv(int fd, const struct iovec *buffers, int count, off_t offset) {
    if (offset < 0)
        return -EINVAL;
    TRANSFER(fd_pread, fd, buffers, count, offset);
}

long __wasi_pwritev(int fd, const struct iovec *buffers, int count, off_t offset) {
    if (offset < 0)
        return -EINVAL;
    TRANSFER(fd_pwrite, fd, buffers, count, offset);
}

off_t __wasi_lseek(int fd, off_t offset, int origin) {
    _Static_assert(SEEK_CUR == WASI_SEEK_CURRENT && SEEK_END == WASI_SEEK_END, "the origins agree");
    if (origin < SEEK_SET || origin > SEEK_END)
        return -EINVAL;
    int64_t position;
    int engines = __engine_descriptor(fd), answer = WASI(fd_seek, engines, offset, origin, &position);
    /* Engines have several ways to say that a stream has no position. */
    if (engines >= 0 && (answer == -EBADF || answer == -EPERM))
        return -ESPIPE;
    return answer ? answer : position;
}

static int status_flags(int engines) {
    struct wasi_fdstat status;
    int answer = WASI(fd_fdstat_get, engines, &status);
    if (answer)
        return answer;
    int access = !(status.rights & WASI_RIGHT_WRITE) ? O_RDONLY
                 : status.rights & WASI_RIGHT_READ   ? O_RDWR
                                                     : O_WRONLY;
    return access | (status.flags & WASI_FD_APPEND ? O_APPEND : 0) |
           (status.flags & WASI_FD_NONBLOCK ? O_NONBLOCK : 0);
}

int __wasi_fcntl(int fd, int command, long argument) {
    int engines = __engine_descriptor(fd);
    if (engines < 0)
        return -EBADF;
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        fd = is_in_range(argument) ? __add_descriptor(engines, argument) : -EINVAL;
        if (fd >= 0 && command == F_DUPFD_CLOEXEC)
            descriptor_flags[fd] = FD_CLOEXEC;
        return fd;
    case F_GETFD:
        return descriptor_flags[fd];
    case F_SETFD:
        descriptor_flags[fd] = argument & FD_CLOEXEC;
        return 0;
    case F_GETFL:
        return status_flags(engines);
    case F_SETFL:
        return WASI(fd_fdstat_set_flags, engines,
                    (argument & O_APPEND ? WASI_FD_APPEND : 0) |
                        (argument & O_NONBLOCK ? WASI_FD_NONBLOCK : 0));
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
        return -ENOLCK;
    default:
        return -EINVAL;
    }
}

int __wasi_fsync(int fd) {
    return WASI(fd_sync, __engine_descriptor(fd));
}

int __wasi_fdatasync(int fd) {
    return WASI(fd_datasync, __engine_descriptor(fd));
}

int __wasi_ftruncate(int fd, off_t size) {
    return size < 0 ? -EINVAL : WASI(fd_filestat_set_size, __engine_descriptor(fd), size);
}

int isatty(int fd) {
    struct wasi_fdstat status;
    int answer = WASI(fd_fdstat_get, __engine_descriptor(fd), &status);
    if (!answer && status.type == WASI_TYPE_CHARACTER_DEVICE &&
        !(status.rights & (WASI_RIGHT_SEEK | WASI_RIGHT_TELL)))
        return 1;
    errno = answer ? -answer : ENOTTY;
    return 0;
}
