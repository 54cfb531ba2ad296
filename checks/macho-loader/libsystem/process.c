/* libSystem's calls on processes, threads, memory, clocks and limits. */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/sysctl.h>
#include <sys/times.h>
#include <sys/utsname.h>

#include "translate.h"

enum { COMPARE_AND_WAIT = 0x1, WAKE_ALL = 0x100, NO_ERRNO = 0x1000000 };
enum { MOST_ENTROPY = 256, LINUX_NAME_SIZE = 65, STOPPED = 0x7f, LINUX_CONTINUED = 0xffff };

/* The loader makes it random. */
unsigned long __stack_chk_guard;

/* The loader replaces it in every descriptor. */
NOT_EMULATED(_tlv_bootstrap)

int *__error(void) { return &host_thread()->error; }

void _exit(int status) {
    for (;;)
        LINUX(_exit, status);
}

pid_t fork(void) { return INT(fork); }
int execve(const char *path, char *const *words, char *const *names) {
    return INT(execve, path, words, names);
}
pid_t getpid(void) { return INT(getpid); }
pid_t getppid(void) { return INT(getppid); }
pid_t getpgid(pid_t process) { return INT(getpgid, process); }
int setpgid(pid_t process, pid_t group) { return INT(setpgid, process, group); }
pid_t getsid(pid_t process) { return INT(getsid, process); }
pid_t setsid(void) { return INT(setsid); }
uid_t getuid(void) { return INT(getuid); }
uid_t geteuid(void) { return INT(geteuid); }
gid_t getgid(void) { return INT(getgid); }
gid_t getegid(void) { return INT(getegid); }
int getgroups(int capacity, gid_t groups[]) { return INT(getgroups, capacity, groups); }
int sched_yield(void) { return INT(sched_yield); }
int setpriority(int kind, id_t who, int priority) { return INT(setpriority, kind, who, priority); }
int getpriority(int kind, id_t who) { return INT(getpriority, kind, who); }
int getrusage(int who, struct rusage *usage) { return INT(getrusage, who, usage); }
clock_t times(struct tms *used) { return LONG(times, used); }
int nanosleep(const struct timespec *time, struct timespec *left) { return INT(nanosleep, time, left); }
int getitimer(int which, struct itimerval *timer) { return INT(getitimer, which, timer); }
int getentropy(void *to, size_t size) { return size > MOST_ENTROPY ? fail(EIO) : INT(getentropy, to, size); }

int clock_gettime(clockid_t clock, struct timespec *now) {
    return INT(clock_gettime, TO_LINUX(clocks, clock, INT_MAX), now);
}

int clock_getres(clockid_t clock, struct timespec *step) {
    return INT(clock_getres, TO_LINUX(clocks, clock, INT_MAX), step);
}

int setitimer(int which, const struct itimerval *timer, struct itimerval *old) {
    struct timespec theirs[2];
    COPY_TO_LINUX(timeval, &theirs[0], &timer->it_interval);
    COPY_TO_LINUX(timeval, &theirs[1], &timer->it_value);
    return INT(setitimer, which, theirs, old);
}

static int darwin_status(int status) {
    if (status == LINUX_CONTINUED)
        return W_STOPCODE(SIGCONT);
    if ((status & STOPPED) == STOPPED)
        return W_STOPCODE(TO_DARWIN(signals, status >> 8, 0));
    return (status & ~STOPPED) | TO_DARWIN(signals, status & STOPPED, 0);
}

pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) {
    pid_t ended = INT(wait4, child, status, FLAGS_TO_LINUX(wait_flags, options), usage);
    if (ended > 0 && status)
        *status = darwin_status(*status);
    return ended;
}

int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
    linux_buffer theirs = {0};
    int result = INT(waitid, kind, id, theirs, FLAGS_TO_LINUX(wait_flags, options));
    translate_signal_info(info, theirs);
    return result;
}

int getrlimit(int resource, struct rlimit *limit) {
    int result = INT(getrlimit, TO_LINUX(limits, resource, -1), limit);
    *limit = (struct rlimit){limit->rlim_cur & RLIM_INFINITY, limit->rlim_max & RLIM_INFINITY};
    return result;
}

int setrlimit(int resource, const struct rlimit *limit) {
    long theirs[] = {limit->rlim_cur == RLIM_INFINITY ? -1 : limit->rlim_cur,
                     limit->rlim_max == RLIM_INFINITY ? -1 : limit->rlim_max};
    return INT(setrlimit, TO_LINUX(limits, resource, -1), theirs);
}

long sysconf(int name) {
    return name == _SC_PAGESIZE ? PAGE : LONG(sysconf, TO_LINUX(questions, name, -1));
}

int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size) {
    if (strcmp(name, "hw.ncpu") != 0)
        return fail(ENOENT);
    *(int *)value = sysconf(_SC_NPROCESSORS_ONLN);
    *size = sizeof(int);
    return 0;
}

int uname(struct utsname *names) {
    char theirs[6][LINUX_NAME_SIZE];
    LINUX(uname, theirs);
    *names = (struct utsname){.sysname = "Darwin", .release = "21.0.0"};
    strcpy(names->nodename, theirs[1]);
    strcpy(names->machine, theirs[4]);
    return 0;
}

#define FIND_USER(function, key) \
    linux_buffer theirs; \
    int error = ERROR(function, key, theirs, buffer, size, result); \
    if (*result) \
        COPY_TO_DARWIN(passwd, *result = memset(entry, 0, sizeof *entry), theirs); \
    return error

int getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size, struct passwd **result) {
    FIND_USER(getpwnam_r, name);
}

int getpwuid_r(uid_t user, struct passwd *entry, char *buffer, size_t size, struct passwd **result) {
    FIND_USER(getpwuid_r, user);
}

static size_t whole_pages(size_t size) {
    return (size + PAGE - 1) / PAGE * PAGE;
}

/* Linux's pages may be smaller, so a place that starts one of Darwin's is reserved first. */
static char *reserve(void *hint, size_t size) {
    long flags = FLAGS_TO_LINUX(map_flags, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE);
    char *area = (char *)LONG(mmap, hint, size, PROT_NONE, flags, -1, 0L);
    if (area == MAP_FAILED || (uintptr_t)area % PAGE == 0)
        return area;
    LINUX(munmap, area, size);
    area = (char *)LONG(mmap, NULL, size + PAGE, PROT_NONE, flags, -1, 0L);
    if (area == MAP_FAILED)
        return area;
    char *start = (char *)whole_pages((uintptr_t)area);
    LINUX(munmap, area, start - area);
    LINUX(munmap, start + size, area + PAGE - start);
    return start;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    if (offset % PAGE || ((flags & MAP_FIXED) && (uintptr_t)address % PAGE) || size > LONG_MAX)
        return (void *)(long)fail(size > LONG_MAX ? ENOMEM : EINVAL);
    char *start = flags & MAP_FIXED ? address : reserve(address, whole_pages(size));
    if (start == MAP_FAILED)
        return start;
    long their_flags = FLAGS_TO_LINUX(map_flags, flags | MAP_FIXED);
    void *result = (void *)LONG(mmap, start, whole_pages(size), protection, their_flags, fd, offset);
    if (result == MAP_FAILED && !(flags & MAP_FIXED))
        LINUX(munmap, start, whole_pages(size));
    return result;
}

#define ON_PAGES(name, ...) \
    ((uintptr_t)start % PAGE ? fail(EINVAL) : INT(name, start, whole_pages(size), ##__VA_ARGS__))

int munmap(void *start, size_t size) { return ON_PAGES(munmap); }
int mprotect(void *start, size_t size, int protection) { return ON_PAGES(mprotect, protection); }
int msync(void *start, size_t size, int flags) { return ON_PAGES(msync, FLAGS_TO_LINUX(sync_flags, flags)); }
int mlock(const void *start, size_t size) { return INT(mlock, start, size); }
int munlock(const void *start, size_t size) { return INT(munlock, start, size); }

/* Darwin's MADV_DONTNEED keeps the contents. */
int madvise(void *start, size_t size, int advice) {
    return advice == MADV_DONTNEED ? 0 : ON_PAGES(madvise, TO_LINUX(advice, advice, -1));
}

NOT_EMULATED(mincore)

/* Kept in the last bytes of a pthread_attr_t, so that a caller with less room is found out. */
struct attributes {
    void *stack;
    size_t size;
    long is_detached;
};

static struct attributes *inside(const pthread_attr_t *attributes) {
    return (struct attributes *)(attributes + 1) - 1;
}

int pthread_attr_init(pthread_attr_t *attributes) {
    memset(attributes, 0, sizeof *attributes);
    inside(attributes)->size = 512 << 10;
    return 0;
}

int pthread_attr_destroy(pthread_attr_t *attributes) { return 0; }
int pthread_attr_setguardsize(pthread_attr_t *attributes, size_t size) { return size % PAGE ? EINVAL : 0; }

int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size) {
    inside(attributes)->size = size;
    return size % PAGE || size < PTHREAD_STACK_MIN ? EINVAL : 0;
}

int pthread_attr_setstack(pthread_attr_t *attributes, void *stack, size_t size) {
    inside(attributes)->stack = stack;
    return (uintptr_t)stack % PAGE ? EINVAL : pthread_attr_setstacksize(attributes, size);
}

int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state) {
    inside(attributes)->is_detached = state == PTHREAD_CREATE_DETACHED;
    return state == PTHREAD_CREATE_DETACHED || state == PTHREAD_CREATE_JOINABLE ? 0 : EINVAL;
}

int pthread_create(pthread_t *result, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) {
    const struct attributes *own = inside(attributes);
    return darwin_error(host_create_thread(result, function, argument, own->stack, own->size,
                                           own->is_detached));
}

void pthread_exit(void *result) {
    for (;;)
        LINUX(pthread_exit, result);
}

int pthread_join(pthread_t thread, void **result) { return ERROR(pthread_join, thread, result); }
int pthread_detach(pthread_t thread) { return ERROR(pthread_detach, thread); }
pthread_t pthread_self(void) { return (pthread_t)LINUX(pthread_self); }

int __ulock_wait(uint32_t operation, void *word, uint64_t value, uint32_t micros) {
    if (operation != (COMPARE_AND_WAIT | NO_ERRNO) || value > UINT_MAX)
        host_refuse("the stand-in does not emulate this", "__ulock_wait");
    return -darwin_error(host_wait(word, value, micros));
}

int __ulock_wake(uint32_t operation, void *word, uint64_t value) {
    if ((operation & ~WAKE_ALL) != (COMPARE_AND_WAIT | NO_ERRNO))
        host_refuse("the stand-in does not emulate this", "__ulock_wake");
    return host_wake(word, operation & WAKE_ALL ? INT_MAX : 1) > 0 ? 0 : -ENOENT;
}
