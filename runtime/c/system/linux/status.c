/* The calls on a file's status that are Linux's own. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "system/linux/proc.h"
#include "system/unix/kernel.h"

int fstatat(int dir, const char *path, struct stat *status, int flags) {
    return POSIX(newfstatat, dir, path, status, flags);
}

int fstat(int fd, struct stat *status) {
    return POSIX(fstat, fd, status);
}

int faccessat(int dir, const char *path, int rights, int flags) {
    if (flags) {
        long answer = KERNEL(faccessat2, dir, path, rights, flags);
        /* Before Linux 5.8 there is only the call that goes by the real ids, which mostly are the same. */
        if (answer != -ENOSYS || flags != AT_EACCESS || getuid() != geteuid() || getgid() != getegid())
            return __posix_result(answer);
    }
    return POSIX(faccessat, dir, path, rights);
}

int euidaccess(const char *path, int rights) {
    return faccessat(AT_FDCWD, path, rights, AT_EACCESS);
}

int eaccess(const char *path, int rights) {
    return euidaccess(path, rights);
}

/* The kernel's call always follows links. A descriptor holds on to the file that was seen to be none. */
static long change_mode_unless_link(int dir, const char *path, mode_t mode) {
    long fd = KERNEL(openat, dir, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return fd;
    struct stat status;
    long answer = KERNEL(newfstatat, fd, "", &status, AT_EMPTY_PATH);
    if (answer == 0 && S_ISLNK(status.st_mode))
        answer = -ENOTSUP;
    if (answer == 0)
        answer = KERNEL(fchmodat, AT_FDCWD, descriptor_path(&(struct descriptor_path){0}, fd), mode);
    KERNEL(close, fd);
    return answer == -ENOENT ? -ENOTSUP : answer; /* there is no /proc */
}

int fchmodat(int dir, const char *path, mode_t mode, int flags) {
    if (flags & ~AT_SYMLINK_NOFOLLOW)
        return fail(EINVAL);
    return __posix_result(flags ? change_mode_unless_link(dir, path, mode) : KERNEL(fchmodat, dir, path, mode));
}

int lchmod(const char *path, mode_t mode) {
    return fchmodat(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW);
}

int futimens(int fd, const struct timespec times[2]) {
    return fd < 0 ? fail(EBADF) : POSIX(utimensat, fd, NULL, times, 0);
}

static int convert_statfs(long answer, const struct statfs *from, struct statvfs *to) {
    enum { FLAGS_ARE_VALID = 0x20 };
    if (answer < 0)
        return fail(-answer);
    *to = (struct statvfs){
        .f_bsize = from->f_bsize,
        .f_frsize = from->f_frsize,
        .f_blocks = from->f_blocks,
        .f_bfree = from->f_bfree,
        .f_bavail = from->f_bavail,
        .f_files = from->f_files,
        .f_ffree = from->f_ffree,
        .f_favail = from->f_ffree,
        .f_fsid = from->f_fsid.__val[1] * (1UL << 32) | (unsigned)from->f_fsid.__val[0],
        .f_flag = from->f_flags & ~FLAGS_ARE_VALID,
        .f_namemax = from->f_namelen,
    };
    return 0;
}

int statvfs(const char *path, struct statvfs *status) {
    struct statfs raw;
    return convert_statfs(KERNEL(statfs, path, &raw), &raw, status);
}

int fstatvfs(int fd, struct statvfs *status) {
    struct statfs raw;
    return convert_statfs(KERNEL(fstatfs, fd, &raw), &raw, status);
}
