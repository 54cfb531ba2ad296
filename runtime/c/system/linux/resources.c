/* What a program may ask about the system and its own limits, and random bytes. */
#define _GNU_SOURCE
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include "system/unix/kernel.h"

enum {
    MOST_ENTROPY = 256,
    MOST_PROCESSORS = 8192,
    PRIORITY_BIAS = 20, /* the kernel answers 20 - nice, which is never negative */
    SMALLEST_ARGUMENT_SPACE = 128 << 10,
    LARGEST_ARGUMENT_SPACE = 6 << 20,
    PASSWORD_LINE_SIZE = 1024,
};

int getrlimit(int resource, struct rlimit *limit) {
    return POSIX(prlimit64, 0, resource, NULL, limit);
}

int setrlimit(int resource, const struct rlimit *limit) {
    return POSIX(prlimit64, 0, resource, limit, NULL);
}

int getpriority(int kind, id_t who) {
    long biased = POSIX(getpriority, kind, who);
    return biased < 0 ? -1 : PRIORITY_BIAS - biased;
}

ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    return POSIX(getrandom, buffer, size, flags);
}

int getentropy(void *buffer, size_t size) {
    if (size > MOST_ENTROPY)
        return fail(EIO);
    /* So few bytes come all at once or not at all. */
    long answer;
    do
        answer = KERNEL(getrandom, buffer, size, 0);
    while (answer == -EINTR);
    return answer < 0 ? fail(-answer) : 0;
}

static rlim_t soft_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) < 0 ? RLIM_INFINITY : limit.rlim_cur;
}

static long argument_space(void) {
    rlim_t space = soft_limit(RLIMIT_STACK) / 4;
    if (space < SMALLEST_ARGUMENT_SPACE)
        return SMALLEST_ARGUMENT_SPACE;
    return space < LARGEST_ARGUMENT_SPACE ? space : LARGEST_ARGUMENT_SPACE;
}

/* Those that this process may run on. */
static long count_processors(void) {
    cpu_set_t allowed[MOST_PROCESSORS / CPU_SETSIZE];
    long size = KERNEL(sched_getaffinity, 0, sizeof allowed, allowed);
    return size > 0 ? __sched_cpucount(size, allowed) : 1;
}

/* Programs size tables by this and index them by a processor's number. The file ends with the highest. */
static long count_possible_processors(void) {
    char list[LINE_MAX];
    long fd = KERNEL(openat, AT_FDCWD, "/sys/devices/system/cpu/possible", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return count_processors();
    long size = KERNEL(read, fd, list, sizeof list), highest = 0;
    KERNEL(close, fd);
    for (long i = 0; i < size && list[i] != '\n'; i++)
        highest = isdigit(list[i]) ? highest * 10 + list[i] - '0' : 0;
    return size > 0 ? highest + 1 : count_processors();
}

static long count_pages(int only_free) {
    struct {
        unsigned long uptime, loads[3], total, free, others[7];
        unsigned unit;
    } info;
    if (POSIX(sysinfo, &info) < 0)
        return -1;
    return (only_free ? info.free : info.total) * info.unit / PAGE_SIZE;
}

long sysconf(int name) {
    switch (name) {
    case _SC_ARG_MAX: return argument_space();
    case _SC_CLK_TCK: return getauxval(AT_CLKTCK);
    case _SC_NGROUPS_MAX: return NGROUPS_MAX;
    case _SC_OPEN_MAX: return soft_limit(RLIMIT_NOFILE);
    case _SC_VERSION: return _POSIX_VERSION;
    case _SC_PAGESIZE: return PAGE_SIZE;
    case _SC_LINE_MAX: return LINE_MAX;
    case _SC_IOV_MAX: return IOV_MAX;
    case _SC_GETPW_R_SIZE_MAX: return PASSWORD_LINE_SIZE;
    case _SC_THREAD_STACK_MIN: return PTHREAD_STACK_MIN;
    case _SC_NPROCESSORS_CONF: return count_possible_processors();
    case _SC_NPROCESSORS_ONLN: return count_processors();
    case _SC_PHYS_PAGES:
    case _SC_AVPHYS_PAGES: return count_pages(name == _SC_AVPHYS_PAGES);
    case _SC_HOST_NAME_MAX: return HOST_NAME_MAX;
    default: return fail(EINVAL);
    }
}
