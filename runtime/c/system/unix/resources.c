/* What a program may ask about the system in the same way everywhere. */
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "system/system.h"
#include "system/unix/kernel.h"

/* What every file system of Linux that has links allows. */
enum { USUAL_MOST_LINKS = 127 };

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
#ifdef __linux__
    case _PC_LINK_MAX: return USUAL_MOST_LINKS;
    case _PC_MAX_CANON: return MAX_CANON;
    case _PC_MAX_INPUT: return MAX_INPUT;
    case _PC_VDISABLE: return _POSIX_VDISABLE;
    case _PC_FILESIZEBITS: return sizeof(off_t) * CHAR_BIT;
    case _PC_CHOWN_RESTRICTED:
    case _PC_NO_TRUNC:
    case _PC_2_SYMLINKS: return 1;
    case _PC_REC_MIN_XFER_SIZE: return volume->f_bsize;
    case _PC_REC_XFER_ALIGN:
    case _PC_ALLOC_SIZE_MIN: return volume->f_frsize;
    case _PC_SYNC_IO:
    case _PC_ASYNC_IO:
    case _PC_PRIO_IO:
    case _PC_REC_INCR_XFER_SIZE:
    case _PC_REC_MAX_XFER_SIZE:
    case _PC_SYMLINK_MAX: return -1;
#endif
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

static const char *configuration_text(int name) {
    if (name == _CS_PATH)
        return DEFAULT_PATH;
#ifdef __linux__
    if (name == _CS_POSIX_V7_WIDTH_RESTRICTED_ENVS)
        return "POSIX_V7_LP64_OFF64";
    /* No environment needs a flag. */
    if (name >= _CS_POSIX_V7_ILP32_OFF32_CFLAGS && name <= _CS_V7_ENV)
        return "";
#endif
    return NULL;
}

size_t confstr(int name, char *buffer, size_t size) {
    const char *text = configuration_text(name);
    if (!text) {
        errno = EINVAL;
        return 0;
    }
    if (size && !memccpy(buffer, text, '\0', size))
        buffer[size - 1] = '\0';
    return strlen(text) + 1;
}
