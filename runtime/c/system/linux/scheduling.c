/* Policies and priorities. The kernel keeps them for each thread, so a process stands for its first one. */
#include <pthread.h>
#include <sched.h>

#include "system/unix/thread.h"

int sched_get_priority_max(int policy) {
    return POSIX(sched_get_priority_max, policy);
}

int sched_get_priority_min(int policy) {
    return POSIX(sched_get_priority_min, policy);
}

int sched_getparam(pid_t process, struct sched_param *parameters) {
    return POSIX(sched_getparam, process, parameters);
}

int sched_setparam(pid_t process, const struct sched_param *parameters) {
    return POSIX(sched_setparam, process, parameters);
}

int sched_getscheduler(pid_t process) {
    return POSIX(sched_getscheduler, process);
}

int sched_setscheduler(pid_t process, int policy, const struct sched_param *parameters) {
    return POSIX(sched_setscheduler, process, policy, parameters);
}

int sched_rr_get_interval(pid_t process, struct timespec *interval) {
    return POSIX(sched_rr_get_interval, process, interval);
}

int pthread_getschedparam(pthread_t thread, int *policy, struct sched_param *parameters) {
    int id = thread_id(thread);
    if (!id)
        return ESRCH;
    *policy = KERNEL(sched_getscheduler, id);
    return -KERNEL(sched_getparam, id, parameters);
}

int pthread_setschedparam(pthread_t thread, int policy, const struct sched_param *parameters) {
    int id = thread_id(thread);
    return id ? -KERNEL(sched_setscheduler, id, policy, parameters) : ESRCH;
}

int pthread_setschedprio(pthread_t thread, int priority) {
    int id = thread_id(thread);
    return id ? -KERNEL(sched_setparam, id, &(struct sched_param){priority}) : ESRCH;
}

int pthread_attr_getinheritsched(const pthread_attr_t *attributes, int *inheritance) {
    *inheritance = attributes->__inheritance;
    return 0;
}

int pthread_attr_setinheritsched(pthread_attr_t *attributes, int inheritance) {
    if (inheritance != PTHREAD_INHERIT_SCHED && inheritance != PTHREAD_EXPLICIT_SCHED)
        return EINVAL;
    attributes->__inheritance = inheritance;
    return 0;
}

int pthread_attr_getschedpolicy(const pthread_attr_t *attributes, int *policy) {
    *policy = attributes->__policy;
    return 0;
}

int pthread_attr_setschedpolicy(pthread_attr_t *attributes, int policy) {
    if (KERNEL(sched_get_priority_min, policy) < 0)
        return EINVAL;
    attributes->__policy = policy;
    return 0;
}

int pthread_attr_getschedparam(const pthread_attr_t *attributes, struct sched_param *parameters) {
    parameters->sched_priority = attributes->__priority;
    return 0;
}

/* The policy may yet change, so it is pthread_create that checks the two against each other. */
int pthread_attr_setschedparam(pthread_attr_t *attributes, const struct sched_param *parameters) {
    attributes->__priority = parameters->sched_priority;
    return 0;
}

/* Every thread is the kernel's, so this hint is only remembered. */
static int concurrency;

int pthread_getconcurrency(void) {
    return concurrency;
}

int pthread_setconcurrency(int level) {
    if (level < 0)
        return EINVAL;
    concurrency = level;
    return 0;
}
