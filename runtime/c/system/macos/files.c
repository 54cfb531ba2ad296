/* The calls on files and directories that differ from Linux's. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "system/lock.h"
#include "system/system.h"
#include "system/unix/kernel.h"

/* Older kernels ignore O_RESOLVE_BENEATH without a word, so the caller has to walk. */
int __open_beneath(int dir, const char *path, int flags, int mode) {
    return fail(ENOSYS);
}

int dup2(int from, int to) {
    return POSIX(dup2, from, to);
}

int pipe(int ends[2]) {
    return POSIX(pipe, ends);
}

/* The lock keeps a fork in another thread from copying the ends before they have their flags. */
int pipe2(int ends[2], int flags) {
    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        return fail(EINVAL);
    __lock(PIPE_LOCK);
    int result = pipe(ends);
    for (int i = 0; i < 2 && result == 0; i++) {
        if (flags & O_CLOEXEC)
            fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        if (flags & O_NONBLOCK)
            fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    __unlock(PIPE_LOCK);
    return result;
}

void sync(void) {
    SYSTEM(sync)();
}

int mknod(const char *path, mode_t mode, dev_t device) {
    return POSIX(mknod, path, mode, device);
}

int mkfifo(const char *path, mode_t mode) {
    return POSIX(mkfifo, path, mode);
}

char *getcwd(char *buffer, size_t size) {
    return buffer ? SYSTEM(getcwd)(buffer, size) : __allocate_working_directory(size);
}

int fstatat(int dir, const char *path, struct stat *status, int flags) {
    return SYSTEM_INODE64(fstatat)(dir, path, status, flags);
}

int fstat(int fd, struct stat *status) {
    return SYSTEM_INODE64(fstat)(fd, status);
}

int faccessat(int dir, const char *path, int rights, int flags) {
    return POSIX(faccessat, dir, path, rights, flags);
}

int fchmodat(int dir, const char *path, mode_t mode, int flags) {
    return POSIX(fchmodat, dir, path, mode, flags);
}

int futimens(int fd, const struct timespec times[2]) {
    return POSIX(futimens, fd, times);
}

int statvfs(const char *path, struct statvfs *status) {
    return POSIX(statvfs, path, status);
}

int fstatvfs(int fd, struct statvfs *status) {
    return POSIX(fstatvfs, fd, status);
}

int statfs(const char *path, struct statfs *status) {
    return SYSTEM_INODE64(statfs)(path, status);
}

int fstatfs(int fd, struct statfs *status) {
    return SYSTEM_INODE64(fstatfs)(fd, status);
}

int fsctl(const char *path, unsigned long request, void *data, unsigned options) {
    return POSIX(fsctl, path, request, data, options);
}

DIR *opendir(const char *path) {
    return SYSTEM_INODE64(opendir)(path);
}

DIR *fdopendir(int fd) {
    return SYSTEM_INODE64(fdopendir)(fd);
}

int closedir(DIR *stream) {
    return POSIX(closedir, stream);
}

struct dirent *readdir(DIR *stream) {
    return SYSTEM_INODE64(readdir)(stream);
}

long telldir(DIR *stream) {
    return SYSTEM_INODE64(telldir)(stream);
}

void seekdir(DIR *stream, long position) {
    SYSTEM_INODE64(seekdir)(stream, position);
}

void rewinddir(DIR *stream) {
    SYSTEM_INODE64(rewinddir)(stream);
}

int dirfd(DIR *stream) {
    return POSIX(dirfd, stream);
}
