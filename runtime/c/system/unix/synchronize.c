/* Once, read-write locks, barriers, spin locks and semaphores.

   A lock or semaphore keeps its whole state in one word, with a bit that says that someone sleeps on it.
   Releasing is then one atomic change, after which another thread is free to destroy the object. */
#include <pthread.h>
#include <semaphore.h>

#include "system/unix/futex.h"

enum { HAS_SLEEPERS = INT_MIN };

/* Marks the word, which was seen to hold `seen`, and sleeps. Returns as __futex_wait_until does. */
static int sleep_on(int *word, int seen, clockid_t clock, const struct timespec *deadline, int manner) {
    if (!replace_word(word, seen, seen | HAS_SLEEPERS))
        return 0;
    return __futex_wait_until(word, seen | HAS_SLEEPERS, clock, deadline, manner);
}

static void store_and_wake(int *word, int value, int manner) {
    if (__atomic_exchange_n(word, value, __ATOMIC_SEQ_CST) & HAS_SLEEPERS)
        __futex_wake(word, EVERY_WAITER, manner);
}

enum { NOT_RUN = PTHREAD_ONCE_INIT, DONE, FIRST_RUNNING };

static void forget_run(void *once) {
    store_and_wake(once, NOT_RUN, PRIVATE_WORD);
}

/* A run that began before a fork has no thread to finish it in the child, so its state names its process. */
int pthread_once(pthread_once_t *once, void (*function)(void)) {
    for (int state; (state = load_word(once)) != DONE;) {
        int running = FIRST_RUNNING + __fork_depth;
        if ((state & ~HAS_SLEEPERS) == running) {
            sleep_on(once, state, CLOCK_REALTIME, NULL, PRIVATE_WORD);
        } else if (replace_word(once, state, running)) {
            pthread_cleanup_push(forget_run, once);
            function();
            pthread_cleanup_pop(0);
            store_and_wake(once, DONE, PRIVATE_WORD);
        }
    }
    return 0;
}

/* A read-write lock's word counts its readers, or is WRITER. Readers do not wait for a waiting writer, so
   a thread may take the read lock twice. */
enum { READER = 1, WRITER = INT_MAX };

/* Threads of different processes may have the same address. */
static void *own_name(pthread_rwlock_t *lock) {
#ifdef __linux__
    if (lock->__sharing)
        return (void *)(intptr_t)current_thread()->id;
#endif
    return thread_pointer();
}

/* `claim` is READER or WRITER. Returns whether it took the lock, and leaves the word's value in `seen`. */
static int try_claim(pthread_rwlock_t *lock, int claim, int *seen) {
    do {
        *seen = load_word(&lock->__state);
        int holders = *seen & ~HAS_SLEEPERS;
        if (claim == WRITER ? holders != 0 : holders >= WRITER - 1)
            return 0;
    } while (!replace_word(&lock->__state, *seen, *seen + claim));
    if (claim == WRITER)
        __atomic_store_n(&lock->__writer, own_name(lock), __ATOMIC_RELAXED);
    return 1;
}

static int is_writer(pthread_rwlock_t *lock) {
    return __atomic_load_n(&lock->__writer, __ATOMIC_RELAXED) == own_name(lock);
}

static int wait_to_claim(pthread_rwlock_t *lock, int claim, const struct timespec *deadline) {
    for (int seen; !try_claim(lock, claim, &seen);) {
        if (is_writer(lock))
            return EDEADLK;
        int error = sleep_on(&lock->__state, seen, CLOCK_REALTIME, deadline, lock->__sharing);
        if (error && error != EINTR)
            return error;
    }
    return 0;
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock) {
    return wait_to_claim(lock, READER, NULL);
}

int pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
    return wait_to_claim(lock, WRITER, NULL);
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return wait_to_claim(lock, READER, deadline);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return wait_to_claim(lock, WRITER, deadline);
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) {
    int seen;
    return try_claim(lock, READER, &seen) ? 0 : EBUSY;
}

int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) {
    int seen;
    return try_claim(lock, WRITER, &seen) ? 0 : EBUSY;
}

int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    int manner = lock->__sharing;
    if (is_writer(lock)) {
        __atomic_store_n(&lock->__writer, NULL, __ATOMIC_RELAXED);
        store_and_wake(&lock->__state, 0, manner);
        return 0;
    }
    int seen, is_last;
    do {
        seen = load_word(&lock->__state);
        is_last = (seen & ~HAS_SLEEPERS) == READER;
    } while (!replace_word(&lock->__state, seen, is_last ? 0 : seen - READER));
    if (is_last && (seen & HAS_SLEEPERS))
        __futex_wake(&lock->__state, EVERY_WAITER, manner);
    return 0;
}

int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes) {
    *lock = (pthread_rwlock_t){.__sharing = attributes ? attributes->__sharing : PTHREAD_PROCESS_PRIVATE};
    return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t *lock) {
    return 0;
}

int pthread_rwlockattr_init(pthread_rwlockattr_t *attributes) {
    attributes->__sharing = PTHREAD_PROCESS_PRIVATE;
    return 0;
}

int pthread_rwlockattr_destroy(pthread_rwlockattr_t *attributes) {
    return 0;
}

int pthread_rwlockattr_getpshared(const pthread_rwlockattr_t *attributes, int *sharing) {
    *sharing = attributes->__sharing;
    return 0;
}

int pthread_rwlockattr_setpshared(pthread_rwlockattr_t *attributes, int sharing) {
    int error = check_sharing(sharing);
    if (!error)
        attributes->__sharing = sharing;
    return error;
}

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes, unsigned size) {
    if (size == 0 || size > INT_MAX)
        return EINVAL;
    *barrier = (pthread_barrier_t){.__size = size, .__sharing = attributes && attributes->__sharing};
    return 0;
}

int pthread_barrier_wait(pthread_barrier_t *barrier) {
    int manner = barrier->__sharing;
    if (!replace_word(&barrier->__state, UNLOCKED, LOCKED))
        while (__atomic_exchange_n(&barrier->__state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
            __futex_sleep(&barrier->__state, CONTENDED, CLOCK_MONOTONIC, NULL, manner);
    int round = barrier->__round;
    int is_last = ++barrier->__arrived == barrier->__size;
    if (is_last) {
        barrier->__arrived = 0;
        __atomic_fetch_add(&barrier->__leaving, barrier->__size, __ATOMIC_SEQ_CST);
        __atomic_fetch_add(&barrier->__round, 1, __ATOMIC_SEQ_CST);
        __futex_wake(&barrier->__round, EVERY_WAITER, manner);
    }
    release_word(&barrier->__state, manner);
    while (load_word(&barrier->__round) == round)
        __futex_sleep(&barrier->__round, round, CLOCK_MONOTONIC, NULL, manner);
    __atomic_fetch_sub(&barrier->__leaving, 1, __ATOMIC_SEQ_CST);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier) {
    while (load_word(&barrier->__leaving))
        sched_yield();
    return 0;
}

int pthread_barrierattr_init(pthread_barrierattr_t *attributes) {
    attributes->__sharing = PTHREAD_PROCESS_PRIVATE;
    return 0;
}

int pthread_barrierattr_destroy(pthread_barrierattr_t *attributes) {
    return 0;
}

int pthread_barrierattr_getpshared(const pthread_barrierattr_t *attributes, int *sharing) {
    *sharing = attributes->__sharing;
    return 0;
}

int pthread_barrierattr_setpshared(pthread_barrierattr_t *attributes, int sharing) {
    int error = check_sharing(sharing);
    if (!error)
        attributes->__sharing = sharing;
    return error;
}

int pthread_spin_init(pthread_spinlock_t *lock, int sharing) {
    *lock = UNLOCKED;
    return 0;
}

int pthread_spin_destroy(pthread_spinlock_t *lock) {
    return 0;
}

int pthread_spin_trylock(pthread_spinlock_t *lock) {
    return *lock == UNLOCKED && replace_word((int *)lock, UNLOCKED, LOCKED) ? 0 : EBUSY;
}

int pthread_spin_lock(pthread_spinlock_t *lock) {
    while (pthread_spin_trylock(lock))
        spin_hint();
    return 0;
}

int pthread_spin_unlock(pthread_spinlock_t *lock) {
    __atomic_store_n(lock, UNLOCKED, __ATOMIC_RELEASE);
    return 0;
}

int sem_init(sem_t *semaphore, int is_shared, unsigned value) {
    int sharing = is_shared ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE;
    if (check_sharing(sharing))
        return fail(ENOSYS);
    if (value > SEM_VALUE_MAX)
        return fail(EINVAL);
    *semaphore = (sem_t){.__state = value, .__sharing = sharing};
    return 0;
}

int sem_destroy(sem_t *semaphore) {
    return 0;
}

int sem_getvalue(sem_t *semaphore, int *value) {
    *value = load_word(&semaphore->__state) & ~HAS_SLEEPERS;
    return 0;
}

/* Wakes every sleeper: those that get nothing mark the word again. */
int sem_post(sem_t *semaphore) {
    int seen, manner = semaphore->__sharing;
    do {
        seen = load_word(&semaphore->__state);
        if (seen == SEM_VALUE_MAX)
            return fail(EOVERFLOW);
    } while (!replace_word(&semaphore->__state, seen, (seen & ~HAS_SLEEPERS) + 1));
    if (seen & HAS_SLEEPERS)
        __futex_wake(&semaphore->__state, EVERY_WAITER, manner);
    return 0;
}

static int try_decrement(sem_t *semaphore, int *seen) {
    while ((*seen = load_word(&semaphore->__state)) > 0)
        if (replace_word(&semaphore->__state, *seen, *seen - 1))
            return 1;
    return 0;
}

int sem_trywait(sem_t *semaphore) {
    int seen;
    return try_decrement(semaphore, &seen) ? 0 : fail(EAGAIN);
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline) {
    if (!is_clock_for_waits(clock))
        return fail(EINVAL);
    test_cancellation();
    for (int seen; !try_decrement(semaphore, &seen);) {
        int error = sleep_on(&semaphore->__state, seen, clock, deadline, semaphore->__sharing | CANCELLABLE);
        if (error)
            return fail(error);
    }
    return 0;
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
    return sem_clockwait(semaphore, CLOCK_REALTIME, deadline);
}

int sem_wait(sem_t *semaphore) {
    return sem_timedwait(semaphore, NULL);
}
