/* Reading and changing a file's status: its mode, owner and times. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include "system/unix/kernel.h"

int stat(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int access(const char *path, int rights) {
    return faccessat(AT_FDCWD, path, rights, 0);
}

mode_t umask(mode_t mask) {
    return KERNEL(umask, mask);
}

int chmod(const char *path, mode_t mode) {
    return fchmodat(AT_FDCWD, path, mode, 0);
}

int fchmod(int fd, mode_t mode) {
    return POSIX(fchmod, fd, mode);
}

int fchownat(int dir, const char *path, uid_t user, gid_t group, int flags) {
    return POSIX(fchownat, dir, path, user, group, flags);
}

int chown(const char *path, uid_t user, gid_t group) {
    return fchownat(AT_FDCWD, path, user, group, 0);
}

int lchown(const char *path, uid_t user, gid_t group) {
    return fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
}

int fchown(int fd, uid_t user, gid_t group) {
    return POSIX(fchown, fd, user, group);
}

int utimensat(int dir, const char *path, const struct timespec times[2], int flags) {
    return POSIX(utimensat, dir, path, times, flags);
}

static const struct timespec *to_nanoseconds(const struct timeval from[2], struct timespec to[2]) {
    if (!from)
        return NULL;
    for (int i = 0; i < 2; i++)
        to[i] = (struct timespec){from[i].tv_sec, from[i].tv_usec * 1000};
    return to;
}

int futimesat(int dir, const char *path, const struct timeval times[2]) {
    struct timespec precise[2];
    return path ? utimensat(dir, path, to_nanoseconds(times, precise), 0) : futimes(dir, times);
}

int utimes(const char *path, const struct timeval times[2]) {
    struct timespec precise[2];
    return utimensat(AT_FDCWD, path, to_nanoseconds(times, precise), 0);
}

int lutimes(const char *path, const struct timeval times[2]) {
    struct timespec precise[2];
    return utimensat(AT_FDCWD, path, to_nanoseconds(times, precise), AT_SYMLINK_NOFOLLOW);
}

int futimes(int fd, const struct timeval times[2]) {
    struct timespec precise[2];
    return futimens(fd, to_nanoseconds(times, precise));
}

int utime(const char *path, const struct utimbuf *times) {
    if (!times)
        return utimensat(AT_FDCWD, path, NULL, 0);
    struct timespec precise[2] = {{times->actime, 0}, {times->modtime, 0}};
    return utimensat(AT_FDCWD, path, precise, 0);
}
