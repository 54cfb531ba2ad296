/* What a program may ask about the system and its own limits, random bytes, and resizing a mapping. */
#include <pwd.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/system.h"
#include "system/unix/kernel.h"

int getrlimit(int resource, struct rlimit *limit) {
    return POSIX(getrlimit, resource, limit);
}

int setrlimit(int resource, const struct rlimit *limit) {
    return POSIX(setrlimit, resource, limit);
}

int getpriority(int kind, id_t who) {
    return POSIX(getpriority, kind, who);
}

int getentropy(void *buffer, size_t size) {
    return POSIX(getentropy, buffer, size);
}

long sysconf(int name) {
    return POSIX(sysconf, name);
}

int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size) {
    return POSIX(sysctlbyname, name, value, size, new_value, new_size);
}

int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
    return POSIX(waitid, kind, id, info, options);
}

/* /etc/passwd lists only the system's own accounts here. */
int __find_user(const char *name, unsigned user, struct passwd *entry, char *buffer, size_t size,
                struct passwd **result) {
    return name ? SYSTEM(getpwnam_r)(name, entry, buffer, size, result)
                : SYSTEM(getpwuid_r)(user, entry, buffer, size, result);
}

static long map_near(void *wanted, size_t size) {
    return KERNEL(mmap, wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

long __remap(void *start, size_t old_size, size_t new_size) {
    char *end = (char *)start + old_size;
    if (new_size < old_size) {
        KERNEL(munmap, (char *)start + new_size, old_size - new_size);
        return (long)start;
    }
    long more = map_near(end, new_size - old_size);
    if (more == (long)end)
        return (long)start;
    if (!is_failure(more))
        KERNEL(munmap, (void *)more, new_size - old_size);
    long moved = map_near(NULL, new_size);
    if (!is_failure(moved)) {
        memcpy((void *)moved, start, old_size);
        KERNEL(munmap, start, old_size);
    }
    return moved;
}
