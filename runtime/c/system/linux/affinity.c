/* The sets of processors that threads may run on. */
#define _GNU_SOURCE
#include <sched.h>
#include <string.h>

#include "system/unix/kernel.h"

void __sched_mark(size_t cpu, cpu_set_t *set, int is_member) {
    if (cpu < CPU_SETSIZE && __sched_has(cpu, set) != is_member)
        set->__words[cpu / 64] ^= 1ul << cpu % 64;
}

int __sched_has(size_t cpu, const cpu_set_t *set) {
    return cpu < CPU_SETSIZE && set->__words[cpu / 64] >> cpu % 64 & 1;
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
