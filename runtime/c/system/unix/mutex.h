/* What a mutex's __type holds beside PTHREAD_MUTEX_NORMAL and its kin. */
#pragma once
#include "system/unix/futex.h"

enum { MUTEX_KIND = 3, MUTEX_SHARED = 4, MUTEX_ROBUST = 8, MUTEX_INHERITS = 16 };

static inline int mutex_kind(const pthread_mutex_t *mutex) {
    return mutex->__type & MUTEX_KIND;
}

/* Its owner takes a recursive mutex once more. */
static inline int deepen_mutex(pthread_mutex_t *mutex) {
    if (mutex->__depth == UINT_MAX)
        return EAGAIN;
    mutex->__depth++;
    return 0;
}

static inline void set_mutex_flag(pthread_mutexattr_t *attributes, int flag, int is_set) {
    attributes->__type = (attributes->__type & ~flag) | (is_set ? flag : 0);
}

/* A mutex with any of those flags is a kernel mutex, which linux/kernel_mutex.c has. */
#ifdef __linux__
static inline int is_kernel_mutex(const pthread_mutex_t *mutex) {
    return mutex->__type > MUTEX_KIND;
}

int __kernel_mutex_lock(pthread_mutex_t *mutex, int may_wait, clockid_t clock, const struct timespec *deadline);
int __kernel_mutex_unlock(pthread_mutex_t *mutex);
#else
#define is_kernel_mutex(mutex) 0
#define __kernel_mutex_lock(...) ENOTSUP
#define __kernel_mutex_unlock(mutex) ENOTSUP
#endif
