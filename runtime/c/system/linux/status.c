/* The calls on a file's status that are Linux's own. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int fstatat(int dir, const char *path, struct stat *status, int flags) {
    return POSIX(newfstatat, dir, path, status, flags);
}

int fstat(int fd, struct stat *status) {
    return POSIX(fstat, fd, status);
}

int faccessat(int dir, const char *path, int rights, int flags) {
    return flags ? POSIX(faccessat2, dir, path, rights, flags) : POSIX(faccessat, dir, path, rights);
}

int fchmodat(int dir, const char *path, mode_t mode, int flags) {
    if (flags & ~AT_SYMLINK_NOFOLLOW)
        return fail(EINVAL);
    /* The kernel's call always follows links. */
    return flags ? fail(ENOTSUP) : POSIX(fchmodat, dir, path, mode);
}

int futimens(int fd, const struct timespec times[2]) {
    return fd < 0 ? fail(EBADF) : POSIX(utimensat, fd, NULL, times, 0);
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
