/* The objects of <pthread.h>, with the sizes of the Linux ABI. */
#pragma once
#include <bits/size.h>
#include <bits/timespec.h>

/* Several types are a word longer on AArch64. */
#ifdef __aarch64__
#define __PTHREAD_PADDING(type) type __padding;
#else
#define __PTHREAD_PADDING(type)
#endif

typedef int pthread_once_t;
typedef unsigned pthread_key_t;
typedef volatile int pthread_spinlock_t;

typedef struct {
    size_t __stack_size, __guard_size;
    void *__stack;
    int __detach_state;
    long __policy, __priority, __inheritance;
    __PTHREAD_PADDING(long)
} pthread_attr_t;

typedef struct {
    int __state;
    unsigned __depth;
    void *__owner;
    int __type;
    unsigned long __next_held, __health;
    __PTHREAD_PADDING(long)
} pthread_mutex_t;

typedef struct {
    int __sequence, __waiters;
    clockid_t __clock;
    long __sharing, __reserved[3];
} pthread_cond_t;

typedef struct {
    int __state;
    void *__writer;
    long __sharing, __reserved[4];
} pthread_rwlock_t;

typedef struct {
    int __state, __size, __arrived, __round, __leaving;
    long __sharing;
} pthread_barrier_t;

typedef struct { int __type; __PTHREAD_PADDING(int) } pthread_mutexattr_t;
typedef struct { unsigned __clock : 16, __sharing : 16; __PTHREAD_PADDING(int) } pthread_condattr_t;
typedef struct { long __sharing; } pthread_rwlockattr_t;
typedef struct { int __sharing; __PTHREAD_PADDING(int) } pthread_barrierattr_t;
