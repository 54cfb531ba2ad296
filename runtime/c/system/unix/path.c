/* The calls that open, make, move and remove names. Each is built on its *at form, which is the only one
   that every architecture's kernel has. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/system.h"
#include "system/unix/kernel.h"

int open(const char *path, int flags, ...) {
    int mode = 0;
    if (__TAKES_MODE(flags))
        READ_OPTIONAL(mode, flags);
    return WAITING(openat, AT_FDCWD, path, flags, mode);
}

int openat(int dir, const char *path, int flags, ...) {
    int mode = 0;
    if (__TAKES_MODE(flags))
        READ_OPTIONAL(mode, flags);
    return WAITING(openat, dir, path, flags, mode);
}

int creat(const char *path, mode_t mode) {
    return WAITING(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

int mkdirat(int dir, const char *path, mode_t mode) {
    return POSIX(mkdirat, dir, path, mode);
}

int mkdir(const char *path, mode_t mode) {
    return mkdirat(AT_FDCWD, path, mode);
}

int linkat(int old_dir, const char *old_path, int new_dir, const char *new_path, int flags) {
    return POSIX(linkat, old_dir, old_path, new_dir, new_path, flags);
}

int link(const char *old_path, const char *new_path) {
    return linkat(AT_FDCWD, old_path, AT_FDCWD, new_path, 0);
}

int symlinkat(const char *target, int dir, const char *path) {
    return POSIX(symlinkat, target, dir, path);
}

int symlink(const char *target, const char *path) {
    return symlinkat(target, AT_FDCWD, path);
}

ssize_t readlinkat(int dir, const char *path, char *buffer, size_t size) {
    return POSIX(readlinkat, dir, path, buffer, size);
}

ssize_t readlink(const char *path, char *buffer, size_t size) {
    return readlinkat(AT_FDCWD, path, buffer, size);
}

int renameat(int old_dir, const char *old_path, int new_dir, const char *new_path) {
    return POSIX(renameat, old_dir, old_path, new_dir, new_path);
}

int rename(const char *old_path, const char *new_path) {
    return renameat(AT_FDCWD, old_path, AT_FDCWD, new_path);
}

int unlinkat(int dir, const char *path, int flags) {
    return POSIX(unlinkat, dir, path, flags);
}

int unlink(const char *path) {
    return unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path) {
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

int truncate(const char *path, off_t size) {
    return POSIX(truncate, path, size);
}

int chdir(const char *path) {
    return POSIX(chdir, path);
}

int fchdir(int fd) {
    return POSIX(fchdir, fd);
}

char *__allocate_working_directory(size_t size) {
    if (!size)
        size = PATH_MAX;
    char *buffer = malloc(size);
    if (!buffer || getcwd(buffer, size))
        return buffer;
    free(buffer);
    return NULL;
}
