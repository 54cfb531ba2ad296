/* The calls on names that are Linux's own. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system/system.h"
#include "system/unix/kernel.h"

enum { RESOLVE_NO_MAGICLINKS = 0x2, RESOLVE_BENEATH = 0x8, RACE_RETRIES = 64 };

int __open_beneath(int dir, const char *path, int flags, int mode) {
    struct {
        uint64_t flags, mode, resolve;
    } how = {flags, __TAKES_MODE(flags) ? mode : 0, RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
    /* The kernel gives up on ".." whenever anything on the system is renamed meanwhile. */
    for (int tries = 1;; tries++) {
        /* This also runs beside the system's libc, whose errno only its own functions can set. */
        long answer = syscall(SYS_openat2, (long)dir, path, &how, sizeof how);
        if (answer >= 0 || errno != EAGAIN || tries == RACE_RETRIES)
            return answer;
    }
}

int mknodat(int dir, const char *path, mode_t mode, dev_t device) {
    return POSIX(mknodat, dir, path, mode, device);
}

int mknod(const char *path, mode_t mode, dev_t device) {
    return mknodat(AT_FDCWD, path, mode, device);
}

int mkfifoat(int dir, const char *path, mode_t mode) {
    return mknodat(dir, path, mode | S_IFIFO, 0);
}

int mkfifo(const char *path, mode_t mode) {
    return mkfifoat(AT_FDCWD, path, mode);
}

int chroot(const char *path) {
    return POSIX(chroot, path);
}

static char *working_directory(char *buffer, size_t size) {
    if (POSIX(getcwd, buffer, size) < 0)
        return NULL;
    if (buffer[0] == '/')
        return buffer;
    errno = ENOENT; /* the directory is outside this process's root */
    return NULL;
}

char *getcwd(char *buffer, size_t size) {
    if (buffer && !size) {
        errno = EINVAL;
        return NULL;
    }
    return buffer ? working_directory(buffer, size) : __allocate_working_directory(size);
}

/* The shell's name for the working directory, with its links, if that is still right. */
char *get_current_dir_name(void) {
    const char *name = getenv("PWD");
    struct stat named, actual;
    if (name && stat(name, &named) == 0 && stat(".", &actual) == 0 && named.st_dev == actual.st_dev &&
        named.st_ino == actual.st_ino)
        return strdup(name);
    return getcwd(NULL, 0);
}
