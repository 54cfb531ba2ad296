/* Reading and changing a file's status: its mode, owner and times. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include "system/linux/kernel.h"

int fstatat(int dir, const char *path, struct stat *status, int flags) {
    return POSIX(newfstatat, dir, path, status, flags);
}

int stat(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstat(int fd, struct stat *status) {
    return POSIX(fstat, fd, status);
}

int faccessat(int dir, const char *path, int rights, int flags) {
    return flags ? POSIX(faccessat2, dir, path, rights, flags) : POSIX(faccessat, dir, path, rights);
}

int access(const char *path, int rights) {
    return POSIX(faccessat, AT_FDCWD, path, rights);
}

mode_t umask(mode_t mask) {
    return KERNEL(umask, mask);
}

int fchmodat(int dir, const char *path, mode_t mode, int flags) {
    if (flags & ~AT_SYMLINK_NOFOLLOW)
        return fail(EINVAL);
    /* The kernel's call always follows links. */
    return flags ? fail(ENOTSUP) : POSIX(fchmodat, dir, path, mode);
}

int chmod(const char *path, mode_t mode) {
    return POSIX(fchmodat, AT_FDCWD, path, mode);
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

int futimens(int fd, const struct timespec times[2]) {
    return fd < 0 ? fail(EBADF) : POSIX(utimensat, fd, NULL, times, 0);
}

static const struct timespec *to_nanoseconds(const struct timeval from[2], struct timespec to[2]) {
    if (!from)
        return NULL;
    for (int i = 0; i < 2; i++)
        to[i] = (struct timespec){from[i].tv_sec, from[i].tv_usec * 1000};
    return to;
}

int utimes(const char *path, const struct timeval times[2]) {
    struct timespec precise[2];
    return utimensat(AT_FDCWD, path, to_nanoseconds(times, precise), 0);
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

struct kernel_statfs {
    unsigned long type, block_size, blocks, free_blocks, available_blocks, files, free_files;
    unsigned long id, name_length, fragment_size, flags, reserved[4];
};

static int convert_statfs(long answer, const struct kernel_statfs *from, struct statvfs *to) {
    enum { FLAGS_ARE_VALID = 0x20 };
    if (answer < 0)
        return fail(-answer);
    *to = (struct statvfs){
        .f_bsize = from->block_size,
        .f_frsize = from->fragment_size,
        .f_blocks = from->blocks,
        .f_bfree = from->free_blocks,
        .f_bavail = from->available_blocks,
        .f_files = from->files,
        .f_ffree = from->free_files,
        .f_favail = from->free_files,
        .f_fsid = from->id,
        .f_flag = from->flags & ~FLAGS_ARE_VALID,
        .f_namemax = from->name_length,
    };
    return 0;
}

int statvfs(const char *path, struct statvfs *status) {
    struct kernel_statfs raw;
    return convert_statfs(KERNEL(statfs, path, &raw), &raw, status);
}

int fstatvfs(int fd, struct statvfs *status) {
    struct kernel_statfs raw;
    return convert_statfs(KERNEL(fstatfs, fd, &raw), &raw, status);
}
