/* The sets of processors that threads may run on. */
#define _GNU_SOURCE
#include <sched.h>
#include <string.h>

#include "system/unix/thread.h"

int __sched_get(size_t cpu, size_t size, const cpu_set_t *set) {
    return cpu / CHAR_BIT < size && ((const unsigned char *)set)[cpu / CHAR_BIT] >> cpu % CHAR_BIT & 1;
}

void __sched_put(size_t cpu, size_t size, cpu_set_t *set, int is_member) {
    if (cpu / CHAR_BIT < size && __sched_get(cpu, size, set) != is_member)
        ((unsigned char *)set)[cpu / CHAR_BIT] ^= 1 << cpu % CHAR_BIT;
}

void __sched_mark(size_t cpu, cpu_set_t *set, int is_member) {
    __sched_put(cpu, sizeof *set, set, is_member);
}

int __sched_has(size_t cpu, const cpu_set_t *set) {
    return __sched_get(cpu, sizeof *set, set);
}

void __sched_combine(size_t size, cpu_set_t *result, const cpu_set_t *a, const cpu_set_t *b, char operation) {
    for (size_t i = 0; i < size; i++) {
        unsigned char left = ((const unsigned char *)a)[i], right = ((const unsigned char *)b)[i];
        ((unsigned char *)result)[i] =
            operation == '&' ? left & right : operation == '|' ? left | right : left ^ right;
    }
}

int __sched_cpucount(size_t size, const cpu_set_t *set) {
    int count = 0;
    for (size_t i = 0; i < size; i++)
        count += __builtin_popcount(((const unsigned char *)set)[i]);
    return count;
}

/* The kernel fills only as many bytes as it has processors for. */
int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *set) {
    long filled = POSIX(sched_getaffinity, thread, size, set);
    if (filled < 0)
        return -1;
    memset((char *)set + filled, 0, size - filled);
    return 0;
}

int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *set) {
    return POSIX(sched_setaffinity, thread, size, set);
}

int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *set) {
    int id = thread_id(thread);
    return !id ? ESRCH : sched_getaffinity(id, size, set) < 0 ? errno : 0;
}

int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *set) {
    int id = thread_id(thread);
    return id ? -KERNEL(sched_setaffinity, id, size, set) : ESRCH;
}

int sched_getcpu(void) {
    unsigned cpu;
    return POSIX(getcpu, &cpu, NULL, NULL) < 0 ? -1 : (int)cpu;
}
