/* Condition variables. A waiter sleeps until the sequence moves on from what it read while it still held the
   mutex. */
#include <pthread.h>

#include "system/unix/futex.h"

struct wait {
    pthread_cond_t *condition;
    pthread_mutex_t *mutex;
    int error;
};

/* A waiter that is cancelled comes here too. */
static void end_wait(void *argument) {
    struct wait *wait = argument;
    __atomic_fetch_sub(&wait->condition->__waiters, 1, __ATOMIC_SEQ_CST);
    wait->error = pthread_mutex_lock(wait->mutex) ?: wait->error;
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *deadline) {
    if (!is_clock_for_waits(clock))
        return EINVAL;
    __atomic_fetch_add(&condition->__waiters, 1, __ATOMIC_SEQ_CST);
    int sequence = load_word(&condition->__sequence), manner = condition->__sharing | CANCELLABLE;
    struct wait wait = {condition, mutex, pthread_mutex_unlock(mutex)};
    if (wait.error) {
        __atomic_fetch_sub(&condition->__waiters, 1, __ATOMIC_SEQ_CST);
        return wait.error;
    }
    pthread_cleanup_push(end_wait, &wait);
    do
        wait.error = __futex_wait_until(&condition->__sequence, sequence, clock, deadline, manner);
    while (wait.error == EINTR);
    pthread_cleanup_pop(1);
    return wait.error;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline) {
    return pthread_cond_clockwait(condition, mutex, condition->__clock, deadline);
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return pthread_cond_timedwait(condition, mutex, NULL);
}

static int wake_waiters(pthread_cond_t *condition, int count) {
    if (load_word(&condition->__waiters)) {
        int manner = condition->__sharing; /* a woken thread may free the condition */
        __atomic_fetch_add(&condition->__sequence, 1, __ATOMIC_SEQ_CST);
        __futex_wake(&condition->__sequence, count, manner);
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
    *condition = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (attributes) {
        condition->__clock = attributes->__clock;
        condition->__sharing = attributes->__sharing;
    }
    return 0;
}

/* The memory may be freed right after a broadcast, so let the woken threads leave first. */
int pthread_cond_destroy(pthread_cond_t *condition) {
    while (load_word(&condition->__waiters))
        sched_yield();
    return 0;
}

int pthread_condattr_init(pthread_condattr_t *attributes) {
    *attributes = (pthread_condattr_t){.__clock = CLOCK_REALTIME};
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
    if (!is_clock_for_waits(clock))
        return EINVAL;
    attributes->__clock = clock;
    return 0;
}

int pthread_condattr_getpshared(const pthread_condattr_t *attributes, int *sharing) {
    *sharing = attributes->__sharing;
    return 0;
}

int pthread_condattr_setpshared(pthread_condattr_t *attributes, int sharing) {
    int error = check_sharing(sharing);
    if (!error)
        attributes->__sharing = sharing;
    return error;
}
