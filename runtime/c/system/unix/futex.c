/* The runtime's internal lock, and timed waits. */
#include "system/lock.h"
#include "system/unix/futex.h"

enum { NANOS_PER_SECOND = 1000000000, SPINS_BEFORE_SLEEP = 100 };

char __threads_started;
struct __named_lock __locks[LOCK_COUNT];

void *__thread_identity(void) {
    return thread_pointer();
}

int __lock_try(struct __lock *lock) {
    return replace_word(&lock->state, UNLOCKED, LOCKED);
}

__attribute__((noinline)) void __lock_acquire(struct __lock *lock) {
    /* These locks are held briefly, so a short wait usually saves two system calls. */
    for (int spins = 0; spins < SPINS_BEFORE_SLEEP; spins++) {
        if (load_word(&lock->state) == UNLOCKED && __lock_try(lock))
            return;
        spin_hint();
    }
    while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
        futex_wait(&lock->state, CONTENDED);
}

__attribute__((noinline)) void __lock_release(struct __lock *lock) {
    release_word(&lock->state, PRIVATE_WORD);
}

__attribute__((noinline)) void __lock_named(enum lock_name name) {
    __lock_acquire(&__locks[name].lock);
    __atomic_store_n(&__locks[name].owner, thread_pointer(), __ATOMIC_RELAXED);
}

__attribute__((noinline)) void __unlock_named(enum lock_name name) {
    __atomic_store_n(&__locks[name].owner, NULL, __ATOMIC_RELAXED);
    release_word(&__locks[name].lock.state, PRIVATE_WORD);
}

int __futex_wait_until(int *word, int expected, clockid_t clock, const struct timespec *deadline, int manner) {
    if (deadline && (unsigned long)deadline->tv_nsec >= NANOS_PER_SECOND)
        return EINVAL;
    if (deadline && deadline->tv_sec < 0)
        return ETIMEDOUT;
    return __futex_sleep(word, expected, clock, deadline, manner);
}
