/* What a program may ask about the system and its own limits, and random bytes. */
#define _GNU_SOURCE
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <ulimit.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "system/unix/kernel.h"

enum {
    MOST_ENTROPY = 256,
    MOST_PROCESSORS = 8192,
    PRIORITY_BIAS = 20, /* the kernel answers 20 - nice, which is never negative */
    SMALLEST_ARGUMENT_SPACE = 128 << 10,
    LARGEST_ARGUMENT_SPACE = 6 << 20,
    PASSWORD_LINE_SIZE = 1024,
    ULIMIT_BLOCK = 512,
};

int prlimit(pid_t process, int resource, const struct rlimit *limit, struct rlimit *old) {
    return POSIX(prlimit64, process, resource, limit, old);
}

int getrlimit(int resource, struct rlimit *limit) {
    return prlimit(0, resource, NULL, limit);
}

int setrlimit(int resource, const struct rlimit *limit) {
    return prlimit(0, resource, limit, NULL);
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

int getdtablesize(void) {
    rlim_t limit = soft_limit(RLIMIT_NOFILE);
    return limit < INT_MAX ? limit : INT_MAX;
}

long ulimit(int command, ...) {
    if (command == UL_SETFSIZE) {
        unsigned long blocks;
        READ_OPTIONAL(blocks, command);
        rlim_t size = blocks > RLIM_INFINITY / ULIMIT_BLOCK ? RLIM_INFINITY : blocks * ULIMIT_BLOCK;
        if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size}) < 0)
            return -1;
    } else if (command != UL_GETFSIZE) {
        return fail(EINVAL);
    }
    rlim_t size = soft_limit(RLIMIT_FSIZE);
    return size == RLIM_INFINITY ? LONG_MAX : size / ULIMIT_BLOCK;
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
    struct sysinfo info;
    if (POSIX(sysinfo, &info) < 0)
        return -1;
    return (only_free ? info.freeram : info.totalram) * info.mem_unit / PAGE_SIZE;
}

/* The options that are there as _POSIX_VERSION has them. */
static const unsigned char options[] = {
    _SC_VERSION, _SC_2_VERSION, _SC_2_C_BIND, _SC_ADVISORY_INFO, _SC_ASYNCHRONOUS_IO, _SC_BARRIERS,
    _SC_CLOCK_SELECTION, _SC_CPUTIME, _SC_FSYNC, _SC_IPV6, _SC_MAPPED_FILES, _SC_MEMLOCK, _SC_MEMLOCK_RANGE,
    _SC_MEMORY_PROTECTION, _SC_MESSAGE_PASSING, _SC_MONOTONIC_CLOCK, _SC_PRIORITY_SCHEDULING, _SC_RAW_SOCKETS,
    _SC_READER_WRITER_LOCKS, _SC_REALTIME_SIGNALS, _SC_SEMAPHORES, _SC_SHARED_MEMORY_OBJECTS, _SC_SPAWN,
    _SC_SPIN_LOCKS, _SC_SYNCHRONIZED_IO, _SC_THREAD_ATTR_STACKADDR, _SC_THREAD_ATTR_STACKSIZE,
    _SC_THREAD_CPUTIME, _SC_THREAD_PRIO_INHERIT, _SC_THREAD_PRIORITY_SCHEDULING, _SC_THREAD_PROCESS_SHARED,
    _SC_THREAD_ROBUST_PRIO_INHERIT, _SC_THREAD_SAFE_FUNCTIONS, _SC_THREADS, _SC_TIMEOUTS, _SC_TIMERS,
};

static const int constants[][2] = {
    {_SC_NGROUPS_MAX, NGROUPS_MAX}, {_SC_LINE_MAX, LINE_MAX}, {_SC_IOV_MAX, IOV_MAX},
    {_SC_HOST_NAME_MAX, HOST_NAME_MAX}, {_SC_LOGIN_NAME_MAX, LOGIN_NAME_MAX},
    {_SC_TTY_NAME_MAX, TTY_NAME_MAX}, {_SC_RTSIG_MAX, RTSIG_MAX}, {_SC_MQ_PRIO_MAX, MQ_PRIO_MAX},
    {_SC_DELAYTIMER_MAX, DELAYTIMER_MAX}, {_SC_SEM_VALUE_MAX, SEM_VALUE_MAX}, {_SC_RE_DUP_MAX, RE_DUP_MAX},
    {_SC_BC_BASE_MAX, BC_BASE_MAX}, {_SC_BC_DIM_MAX, BC_DIM_MAX}, {_SC_BC_SCALE_MAX, BC_SCALE_MAX},
    {_SC_BC_STRING_MAX, BC_STRING_MAX}, {_SC_COLL_WEIGHTS_MAX, COLL_WEIGHTS_MAX},
    {_SC_EXPR_NEST_MAX, EXPR_NEST_MAX}, {_SC_NZERO, NZERO}, {_SC_THREAD_STACK_MIN, PTHREAD_STACK_MIN},
    {_SC_THREAD_KEYS_MAX, PTHREAD_KEYS_MAX},
    {_SC_THREAD_DESTRUCTOR_ITERATIONS, PTHREAD_DESTRUCTOR_ITERATIONS},
    {_SC_GETPW_R_SIZE_MAX, PASSWORD_LINE_SIZE}, {_SC_GETGR_R_SIZE_MAX, PASSWORD_LINE_SIZE},
    {_SC_ATEXIT_MAX, INT_MAX}, {_SC_STREAM_MAX, FOPEN_MAX}, {_SC_XOPEN_VERSION, _XOPEN_VERSION},
    {_SC_JOB_CONTROL, 1}, {_SC_SAVED_IDS, 1}, {_SC_REGEXP, 1}, {_SC_SHELL, 1}, {_SC_XOPEN_UNIX, 1},
    {_SC_XOPEN_ENH_I18N, 1}, {_SC_XOPEN_SHM, 1}, {_SC_V7_LP64_OFF64, 1},
};

/* What is not listed has no limit, or is an option that is absent. */
static long fixed_answer(int name) {
    if (name < 0 || name > _SC_THREAD_ROBUST_PRIO_PROTECT)
        return fail(EINVAL);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (constants[i][0] == name)
            return constants[i][1];
    return memchr(options, name, sizeof options) ? _POSIX_VERSION : -1;
}

long sysconf(int name) {
    switch (name) {
    case _SC_ARG_MAX: return argument_space();
    case _SC_CLK_TCK: return getauxval(AT_CLKTCK);
    case _SC_OPEN_MAX: return soft_limit(RLIMIT_NOFILE);
    case _SC_CHILD_MAX: return soft_limit(RLIMIT_NPROC);
    case _SC_SIGQUEUE_MAX: return soft_limit(RLIMIT_SIGPENDING);
    case _SC_PAGESIZE: return PAGE_SIZE;
    case _SC_NPROCESSORS_CONF: return count_possible_processors();
    case _SC_NPROCESSORS_ONLN: return count_processors();
    case _SC_PHYS_PAGES:
    case _SC_AVPHYS_PAGES: return count_pages(name == _SC_AVPHYS_PAGES);
    case _SC_AIO_PRIO_DELTA_MAX: return 0;
    default: return fixed_answer(name);
    }
}
