/* Mutexes and condition variables. Until a second thread exists, a mutex needs no atomic instruction. */
#include <pthread.h>

#include "system/lock.h"
#include "system/unix/futex.h"

static int take_if_free(pthread_mutex_t *mutex) {
    if (__threads_started)
        return replace_word(&mutex->__state, UNLOCKED, LOCKED);
    if (mutex->__state != UNLOCKED)
        return 0;
    mutex->__state = LOCKED;
    return 1;
}

static int is_owner(pthread_mutex_t *mutex) {
    return __atomic_load_n(&mutex->__owner, __ATOMIC_RELAXED) == thread_pointer();
}

static void set_owner(pthread_mutex_t *mutex, void *owner) {
    __atomic_store_n(&mutex->__owner, owner, __ATOMIC_RELAXED);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    if (take_if_free(mutex)) {
        set_owner(mutex, thread_pointer());
        return 0;
    }
    if (mutex->__type != PTHREAD_MUTEX_RECURSIVE || !is_owner(mutex))
        return EBUSY;
    if (mutex->__depth == UINT_MAX)
        return EAGAIN;
    mutex->__depth++;
    return 0;
}

static int wait_for_mutex(pthread_mutex_t *mutex, const struct timespec *deadline) {
    if (mutex->__type == PTHREAD_MUTEX_ERRORCHECK && is_owner(mutex))
        return EDEADLK;
    while (__atomic_exchange_n(&mutex->__state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED) {
        int error = __futex_wait_until(&mutex->__state, CONTENDED, CLOCK_REALTIME, deadline);
        if (error && error != EINTR)
            return error;
    }
    set_owner(mutex, thread_pointer());
    return 0;
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    int error = pthread_mutex_trylock(mutex);
    return error == EBUSY ? wait_for_mutex(mutex, deadline) : error;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return pthread_mutex_timedlock(mutex, NULL);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (mutex->__type != PTHREAD_MUTEX_NORMAL && !is_owner(mutex))
        return EPERM;
    if (mutex->__depth) {
        mutex->__depth--;
        return 0;
    }
    set_owner(mutex, NULL);
    if (__threads_started)
        release_word(&mutex->__state);
    else
        mutex->__state = UNLOCKED;
    return 0;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    *mutex = (pthread_mutex_t){.__type = attributes ? attributes->__type : PTHREAD_MUTEX_DEFAULT};
    return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    return load_word(&mutex->__state) == UNLOCKED ? 0 : EBUSY;
}

int pthread_mutexattr_init(pthread_mutexattr_t *attributes) {
    attributes->__type = PTHREAD_MUTEX_DEFAULT;
    return 0;
}

int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes) {
    return 0;
}

int pthread_mutexattr_gettype(const pthread_mutexattr_t *attributes, int *type) {
    *type = attributes->__type;
    return 0;
}

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) {
    if (type < PTHREAD_MUTEX_NORMAL || type > PTHREAD_MUTEX_ERRORCHECK)
        return EINVAL;
    attributes->__type = type;
    return 0;
}

int pthread_mutexattr_setpshared(pthread_mutexattr_t *attributes, int sharing) {
    if (sharing == PTHREAD_PROCESS_PRIVATE)
        return 0;
    return sharing == PTHREAD_PROCESS_SHARED ? ENOTSUP : EINVAL;
}

/* A waiter sleeps until the sequence moves on from what it read while it still held the mutex. */
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline) {
    if (mutex->__type != PTHREAD_MUTEX_NORMAL && !is_owner(mutex))
        return EPERM;
    __atomic_fetch_add(&condition->__waiters, 1, __ATOMIC_SEQ_CST);
    int sequence = load_word(&condition->__sequence);
    pthread_mutex_unlock(mutex);
    int error;
    do
        error = __futex_wait_until(&condition->__sequence, sequence, condition->__clock, deadline);
    while (error == EINTR);
    __atomic_fetch_sub(&condition->__waiters, 1, __ATOMIC_SEQ_CST);
    pthread_mutex_lock(mutex);
    return error;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return pthread_cond_timedwait(condition, mutex, NULL);
}

static int wake_waiters(pthread_cond_t *condition, int count) {
    if (load_word(&condition->__waiters)) {
        __atomic_fetch_add(&condition->__sequence, 1, __ATOMIC_SEQ_CST);
        __futex_wake(&condition->__sequence, count);
    }
    return 0;
}

int pthread_cond_signal(pthread_cond_t *condition) {
    return wake_waiters(condition, 1);
}

int pthread_cond_broadcast(pthread_cond_t *condition) {
    return wake_waiters(condition, EVERY_WAITER);
}

int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
    *condition = (pthread_cond_t){.__clock = attributes ? attributes->__clock : CLOCK_REALTIME};
    return 0;
}

/* The memory may be freed right after a broadcast, so let the woken threads leave first. */
int pthread_cond_destroy(pthread_cond_t *condition) {
    while (load_word(&condition->__waiters))
        sched_yield();
    return 0;
}

int pthread_condattr_init(pthread_condattr_t *attributes) {
    attributes->__clock = CLOCK_REALTIME;
    return 0;
}

int pthread_condattr_destroy(pthread_condattr_t *attributes) {
    return 0;
}

int pthread_condattr_getclock(const pthread_condattr_t *attributes, clockid_t *clock) {
    *clock = attributes->__clock;
    return 0;
}

int pthread_condattr_setclock(pthread_condattr_t *attributes, clockid_t clock) {
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
        return EINVAL;
    attributes->__clock = clock;
    return 0;
}
