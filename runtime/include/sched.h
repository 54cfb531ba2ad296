/* Giving way to other threads, and on Linux the processors that a thread may use. */
#pragma once
#include <sys/types.h>

int sched_yield(void);

#if defined __linux__ && defined _GNU_SOURCE
#define CPU_SETSIZE 1024

typedef struct {
    unsigned long __words[CPU_SETSIZE / 64];
} cpu_set_t;

#define CPU_ZERO(set) ((void)(*(set) = (cpu_set_t){{0}}))
#define CPU_SET(cpu, set) __sched_mark(cpu, set, 1)
#define CPU_CLR(cpu, set) __sched_mark(cpu, set, 0)
#define CPU_ISSET(cpu, set) __sched_has(cpu, set)
#define CPU_COUNT(set) __sched_cpucount(sizeof(cpu_set_t), set)

void __sched_mark(size_t, cpu_set_t *, int);
int __sched_has(size_t, const cpu_set_t *);
int __sched_cpucount(size_t, const cpu_set_t *);

int sched_getaffinity(pid_t, size_t, cpu_set_t *);
int sched_setaffinity(pid_t, size_t, const cpu_set_t *);
#endif
