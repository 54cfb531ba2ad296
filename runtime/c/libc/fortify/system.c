/* The checked calls of the system. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/select.h>
#include <unistd.h>

#include "libc/fortify/room.h"
#include "system/system.h"

ssize_t __read_chk(int fd, void *to, size_t size, size_t room) {
    require_room(size, room);
    return read(fd, to, size);
}

ssize_t __pread_chk(int fd, void *to, size_t size, off_t offset, size_t room) {
    require_room(size, room);
    return pread(fd, to, size, offset);
}

ssize_t __readlink_chk(const char *path, char *to, size_t size, size_t room) {
    require_room(size, room);
    return readlink(path, to, size);
}

ssize_t __readlinkat_chk(int dir, const char *path, char *to, size_t size, size_t room) {
    require_room(size, room);
    return readlinkat(dir, path, to, size);
}

char *__getcwd_chk(char *to, size_t size, size_t room) {
    require_room(size, room);
    return getcwd(to, size);
}

char *__realpath_chk(const char *path, char *to, size_t room) {
    require_room(PATH_MAX, room);
    return realpath(path, to);
}

int __gethostname_chk(char *to, size_t size, size_t room) {
    require_room(size, room);
    return gethostname(to, size);
}

size_t __confstr_chk(int name, char *to, size_t size, size_t room) {
    require_room(size, room);
    return confstr(name, to, size);
}

int __getgroups_chk(int count, gid_t *to, size_t room) {
    require_room(count < 0 ? 0 : count, room / sizeof *to);
    return getgroups(count, to);
}

int __poll_chk(struct pollfd *fds, nfds_t count, int milliseconds, size_t room) {
    require_room(count, room / sizeof *fds);
    return poll(fds, count, milliseconds);
}

#ifndef __APPLE__
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask,
                size_t room) {
    require_room(count, room / sizeof *fds);
    return ppoll(fds, count, timeout, mask);
}
#endif

/* The word of an fd_set that holds a descriptor. */
long __fdelt_chk(long fd) {
    if (fd < 0 || fd >= FD_SETSIZE)
        __abort_with("a descriptor is outside the range of fd_set\n");
    return fd / __FD_BITS;
}

int __openat_2(int dir, const char *path, int flags) {
    if (__TAKES_MODE(flags))
        __abort_with("open would create a file without being given its mode\n");
    return openat(dir, path, flags);
}

int __open_2(const char *path, int flags) {
    return __openat_2(AT_FDCWD, path, flags);
}
