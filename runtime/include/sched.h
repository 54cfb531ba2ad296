/* Giving way to other threads. On Linux also scheduling, the processors that a thread may use, and clone. */
#pragma once
#include <sys/types.h>

int sched_yield(void);

#ifdef __linux__
#define SCHED_OTHER 0
#define SCHED_FIFO 1
#define SCHED_RR 2
#define SCHED_BATCH 3
#define SCHED_IDLE 5
#define SCHED_DEADLINE 6
#define SCHED_RESET_ON_FORK 0x40000000

struct sched_param {
    int sched_priority;
};

int sched_get_priority_max(int);
int sched_get_priority_min(int);
int sched_getparam(pid_t, struct sched_param *);
int sched_setparam(pid_t, const struct sched_param *);
int sched_getscheduler(pid_t);
int sched_setscheduler(pid_t, int, const struct sched_param *);
int sched_rr_get_interval(pid_t, struct timespec *);
#endif

#if defined __linux__ && defined _GNU_SOURCE
#define CPU_SETSIZE 1024

typedef struct {
    unsigned long __words[CPU_SETSIZE / 64];
} cpu_set_t;

#define CPU_ALLOC_SIZE(count) (((size_t)(count) + 63) / 64 * 8)
#define CPU_ALLOC(count) ((cpu_set_t *)__builtin_malloc(CPU_ALLOC_SIZE(count)))
#define CPU_FREE(set) __builtin_free(set)
#define CPU_ZERO_S(size, set) ((void)__builtin_memset(set, 0, size))
#define CPU_SET_S(cpu, size, set) __sched_put(cpu, size, set, 1)
#define CPU_CLR_S(cpu, size, set) __sched_put(cpu, size, set, 0)
#define CPU_ISSET_S(cpu, size, set) __sched_get(cpu, size, set)
#define CPU_COUNT_S(size, set) __sched_cpucount(size, set)
#define CPU_EQUAL_S(size, a, b) (__builtin_memcmp(a, b, size) == 0)
#define CPU_AND_S(size, result, a, b) __sched_combine(size, result, a, b, '&')
#define CPU_OR_S(size, result, a, b) __sched_combine(size, result, a, b, '|')
#define CPU_XOR_S(size, result, a, b) __sched_combine(size, result, a, b, '^')

#define CPU_ZERO(set) CPU_ZERO_S(sizeof(cpu_set_t), set)
#define CPU_SET(cpu, set) __sched_mark(cpu, set, 1)
#define CPU_CLR(cpu, set) __sched_mark(cpu, set, 0)
#define CPU_ISSET(cpu, set) __sched_has(cpu, set)
#define CPU_COUNT(set) CPU_COUNT_S(sizeof(cpu_set_t), set)
#define CPU_EQUAL(a, b) CPU_EQUAL_S(sizeof(cpu_set_t), a, b)
#define CPU_AND(result, a, b) CPU_AND_S(sizeof(cpu_set_t), result, a, b)
#define CPU_OR(result, a, b) CPU_OR_S(sizeof(cpu_set_t), result, a, b)
#define CPU_XOR(result, a, b) CPU_XOR_S(sizeof(cpu_set_t), result, a, b)

void __sched_put(size_t, size_t, cpu_set_t *, int);
int __sched_get(size_t, size_t, const cpu_set_t *);
void __sched_mark(size_t, cpu_set_t *, int);
int __sched_has(size_t, const cpu_set_t *);
int __sched_cpucount(size_t, const cpu_set_t *);
void __sched_combine(size_t, cpu_set_t *, const cpu_set_t *, const cpu_set_t *, char);

int sched_getaffinity(pid_t, size_t, cpu_set_t *);
int sched_setaffinity(pid_t, size_t, const cpu_set_t *);
int sched_getcpu(void);

#define CSIGNAL 0x000000ff
#define CLONE_NEWTIME 0x00000080
#define CLONE_VM 0x00000100
#define CLONE_FS 0x00000200
#define CLONE_FILES 0x00000400
#define CLONE_SIGHAND 0x00000800
#define CLONE_PIDFD 0x00001000
#define CLONE_PTRACE 0x00002000
#define CLONE_VFORK 0x00004000
#define CLONE_PARENT 0x00008000
#define CLONE_THREAD 0x00010000
#define CLONE_NEWNS 0x00020000
#define CLONE_SYSVSEM 0x00040000
#define CLONE_SETTLS 0x00080000
#define CLONE_PARENT_SETTID 0x00100000
#define CLONE_CHILD_CLEARTID 0x00200000
#define CLONE_DETACHED 0x00400000
#define CLONE_UNTRACED 0x00800000
#define CLONE_CHILD_SETTID 0x01000000
#define CLONE_NEWCGROUP 0x02000000
#define CLONE_NEWUTS 0x04000000
#define CLONE_NEWIPC 0x08000000
#define CLONE_NEWUSER 0x10000000
#define CLONE_NEWPID 0x20000000
#define CLONE_NEWNET 0x40000000
#define CLONE_IO 0x80000000

int clone(int (*)(void *), void *, int, void *, ...);
int unshare(int);
int setns(int, int);
#endif
