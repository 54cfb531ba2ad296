/* What a program may ask about the system in the same way everywhere. */
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int getrusage(int who, struct rusage *usage) {
    return POSIX(getrusage, who, usage);
}

int setpriority(int kind, id_t who, int priority) {
    return POSIX(setpriority, kind, who, priority);
}

int nice(int change) {
    if (setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + change) < 0)
        return fail(EPERM);
    return getpriority(PRIO_PROCESS, 0);
}

int uname(struct utsname *names) {
    return POSIX(uname, names);
}

int gethostname(char *buffer, size_t size) {
    struct utsname names;
    uname(&names);
    return memccpy(buffer, names.nodename, '\0', size) ? 0 : fail(ENAMETOOLONG);
}

int getpagesize(void) {
    return PAGE_SIZE;
}

static long path_limit(int name, const struct statvfs *volume) {
    switch (name) {
    case _PC_NAME_MAX: return volume->f_namemax;
    case _PC_PATH_MAX: return PATH_MAX;
    case _PC_PIPE_BUF: return PIPE_BUF;
    default: return fail(EINVAL);
    }
}

/* WASI tells nothing of a volume. */
#ifdef __wasi__
#define statvfs(path, volume) access(path, F_OK)
#define fstatvfs(fd, volume) fstat(fd, &(struct stat){0})
#endif

long pathconf(const char *path, int name) {
    struct statvfs volume = {.f_namemax = NAME_MAX};
    return statvfs(path, &volume) < 0 ? -1 : path_limit(name, &volume);
}

long fpathconf(int fd, int name) {
    struct statvfs volume = {.f_namemax = NAME_MAX};
    return fstatvfs(fd, &volume) < 0 ? -1 : path_limit(name, &volume);
}
