/* The runtime's internal lock. Until a second thread exists, taking it is one load and a branch.
   A zeroed lock is free. It is not recursive. */
#pragma once

struct __lock {
    int state;
};

/* Set by the first pthread_create, and never cleared. */
extern char __threads_started;

/* These work whether or not threads have started, for a lock that may be held while one is created. */
void __lock_acquire(struct __lock *lock);
int __lock_try(struct __lock *lock); /* nonzero if it took the lock */
void __lock_release(struct __lock *lock);

/* An address that is the calling thread's alone, to record as a lock's owner. */
void *__thread_identity(void);

static inline void __lock(struct __lock *lock) {
    if (__builtin_expect(__threads_started, 0))
        __lock_acquire(lock);
}

static inline void __unlock(struct __lock *lock) {
    if (__builtin_expect(__threads_started, 0))
        __lock_release(lock);
}
