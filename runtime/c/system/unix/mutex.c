/* Mutexes. Until a second thread exists, a mutex needs no atomic instruction. */
#include <pthread.h>

#include "system/lock.h"
#include "system/unix/mutex.h"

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
    if (is_kernel_mutex(mutex))
        return __kernel_mutex_lock(mutex, 0, CLOCK_REALTIME, NULL);
    if (take_if_free(mutex)) {
        set_owner(mutex, thread_pointer());
        return 0;
    }
    return mutex->__type == PTHREAD_MUTEX_RECURSIVE && is_owner(mutex) ? deepen_mutex(mutex) : EBUSY;
}

static int wait_for_mutex(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline) {
    if (mutex->__type == PTHREAD_MUTEX_ERRORCHECK && is_owner(mutex))
        return EDEADLK;
    while (__atomic_exchange_n(&mutex->__state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED) {
        int error = __futex_wait_until(&mutex->__state, CONTENDED, clock, deadline, PRIVATE_WORD);
        if (error && error != EINTR)
            return error;
    }
    set_owner(mutex, thread_pointer());
    return 0;
}

static int lock_mutex(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline) {
    if (is_kernel_mutex(mutex))
        return __kernel_mutex_lock(mutex, 1, clock, deadline);
    int error = pthread_mutex_trylock(mutex);
    return error == EBUSY ? wait_for_mutex(mutex, clock, deadline) : error;
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline) {
    return is_clock_for_waits(clock) ? lock_mutex(mutex, clock, deadline) : EINVAL;
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    return lock_mutex(mutex, CLOCK_REALTIME, deadline);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return lock_mutex(mutex, CLOCK_REALTIME, NULL);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (is_kernel_mutex(mutex))
        return __kernel_mutex_unlock(mutex);
    if (mutex->__type != PTHREAD_MUTEX_NORMAL && !is_owner(mutex))
        return EPERM;
    if (mutex->__depth) {
        mutex->__depth--;
        return 0;
    }
    set_owner(mutex, NULL);
    if (__threads_started)
        release_word(&mutex->__state, PRIVATE_WORD);
    else
        mutex->__state = UNLOCKED;
    return 0;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    *mutex = (pthread_mutex_t){.__type = attributes ? attributes->__type : PTHREAD_MUTEX_DEFAULT};
    return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    return load_word(&mutex->__state) == UNLOCKED || (mutex->__type & MUTEX_ROBUST) ? 0 : EBUSY;
}

int pthread_mutexattr_init(pthread_mutexattr_t *attributes) {
    attributes->__type = PTHREAD_MUTEX_DEFAULT;
    return 0;
}

int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes) {
    return 0;
}

int pthread_mutexattr_gettype(const pthread_mutexattr_t *attributes, int *type) {
    *type = attributes->__type & MUTEX_KIND;
    return 0;
}

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) {
    if (type < PTHREAD_MUTEX_NORMAL || type > PTHREAD_MUTEX_ERRORCHECK)
        return EINVAL;
    attributes->__type = (attributes->__type & ~MUTEX_KIND) | type;
    return 0;
}

int pthread_mutexattr_getpshared(const pthread_mutexattr_t *attributes, int *sharing) {
    *sharing = attributes->__type & MUTEX_SHARED ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE;
    return 0;
}

int pthread_mutexattr_setpshared(pthread_mutexattr_t *attributes, int sharing) {
    int error = check_sharing(sharing);
    if (!error)
        set_mutex_flag(attributes, MUTEX_SHARED, sharing == PTHREAD_PROCESS_SHARED);
    return error;
}
