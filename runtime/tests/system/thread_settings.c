/* What a thread has of its own: a name, a stack, a clock, scheduling, and an identity that follows the process's. */
#define _GNU_SOURCE
#include <grp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

enum { THREADS = 4, SOMEONE = 12345 };

static sem_t may_go_on;
static uid_t wanted;

static int is_on_own_stack(void) {
    pthread_attr_t attributes;
    char *stack;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes), pthread_attr_getstack(&attributes, (void **)&stack, &size);
    return (char *)&size > stack && (char *)&size < stack + size;
}

static void *report(void *unused) {
    sem_wait(&may_go_on);
    return (void *)(long)(is_on_own_stack() && geteuid() == wanted && getegid() == wanted);
}

static void *idle(void *unused) {
    return unused;
}

static void *keep_identity(void *unused) {
    return (void *)(long)setuid(getuid());
}

/* Neither a mask that was inherited nor a parent's threads may keep a change waiting. */
static void change_among_threads(void) {
    pthread_t thread;
    void *result;
    int status;
    pthread_create(&thread, NULL, keep_identity, NULL), pthread_join(thread, &result), SHOW(result);
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
        _exit(keep_identity(NULL) != NULL);
    SHOW(wait(&status) > 0), SHOW(status);
}

static void scheduling(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    struct sched_param parameters = {0};
    int value;
    SHOW(sched_get_priority_min(SCHED_FIFO)), SHOW(sched_get_priority_max(SCHED_RR)), SHOW(sched_get_priority_max(77));
    pthread_attr_init(&attributes), pthread_attr_getinheritsched(&attributes, &value), SHOW(value);
    SHOW(pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED));
    SHOW(pthread_attr_setschedpolicy(&attributes, 77)), SHOW(pthread_attr_setschedpolicy(&attributes, SCHED_FIFO));
    SHOW(pthread_create(&thread, &attributes, idle, NULL)); /* that policy has no priority 0 */
    SHOW(pthread_setschedparam(pthread_self(), SCHED_BATCH, &parameters)), SHOW(sched_getscheduler(0));
    pthread_attr_setschedpolicy(&attributes, SCHED_OTHER), pthread_attr_setschedparam(&attributes, &parameters);
    SHOW(pthread_create(&thread, &attributes, report, NULL));
    SHOW(pthread_getschedparam(thread, &value, &parameters)), SHOW(value), SHOW(pthread_setschedprio(thread, 5));
    sem_post(&may_go_on), pthread_join(thread, NULL);

    size_t size = CPU_ALLOC_SIZE(2000);
    cpu_set_t *a = CPU_ALLOC(2000), *b = CPU_ALLOC(2000);
    CPU_ZERO_S(size, b);
    CPU_SET_S(1999, size, b), CPU_SET_S(5000, size, b), SHOW(size), SHOW(CPU_COUNT_S(size, b));
    SHOW(pthread_getaffinity_np(pthread_self(), size, a)), SHOW(CPU_ISSET_S(sched_getcpu(), size, a));
    CPU_OR_S(size, a, a, b), CPU_AND_S(size, a, a, b), SHOW(CPU_EQUAL_S(size, a, b));
}

int main(void) {
    pthread_t threads[THREADS];
    char name[16];
    clockid_t clock;
    void *result;
    sem_init(&may_go_on, 0, 0), SHOW(is_on_own_stack());
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(long){3L << 31}, NULL, sizeof(long)); /* signals 32 and 33 */
    scheduling();
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, report, NULL);
    for (int i = 0; i < 2; i++) {
        pthread_t thread = i ? threads[0] : pthread_self();
        SHOW(pthread_setname_np(thread, "sixteen letters!")), SHOW(pthread_setname_np(thread, i ? "other" : "first"));
        SHOW(pthread_getname_np(thread, name, 15)), SHOW(pthread_getname_np(thread, name, 16)), SHOW_TEXT(name);
        SHOW(pthread_getcpuclockid(thread, &clock)), SHOW(clock_gettime(clock, &(struct timespec){0}));
    }
    SHOW(pthread_tryjoin_np(threads[0], NULL)), SHOW(pthread_timedjoin_np(threads[0], NULL, &(struct timespec){1}));
    change_among_threads();

    /* Only root can change anything, but every user gets the same answers with either library. */
    SHOW(setgroups(1, &(gid_t){SOMEONE})), SHOW(setegid(SOMEONE)), SHOW(seteuid(-1)), SHOW(setuid(SOMEONE));
    SHOW(setuid(0)), SHOW(getgroups(0, NULL));
    wanted = geteuid();
    for (int i = 0; i < THREADS; i++)
        sem_post(&may_go_on);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], &result), SHOW(result);
}
