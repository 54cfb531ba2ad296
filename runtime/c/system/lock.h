/* The runtime's internal locks. Until a second thread exists, taking one is a load and a branch.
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

/* Every lock on the library's own state. A thread that holds one takes only later ones, and fork takes all. */
enum lock_name {
    FORK_HANDLERS_LOCK,
    NAMED_SEMAPHORES_LOCK,
    TRANSFERS_LOCK,
    THREADS_LOCK,
    KEYBOARD_LOCK,
    PIPE_LOCK,
    LOG_LOCK,
    ZONE_LOCK,
    ENVIRONMENT_LOCK,
    RANDOM_LOCK,
    KEYS_LOCK,
    DESTRUCTORS_LOCK,
    EXIT_HANDLERS_LOCK,
    CLOSED_STREAMS_LOCK,
    HEAP_LOCK,
    ATOMIC_OBJECTS_LOCK,
    LOCK_COUNT,
};

/* Each has a cache line to itself. */
extern struct __named_lock {
    _Alignas(64) struct __lock lock;
    void *owner; /* which is not cancelled meanwhile */
} __locks[LOCK_COUNT];

void __lock_named(enum lock_name name);
void __unlock_named(enum lock_name name);

static inline void __lock(enum lock_name name) {
    if (__builtin_expect(__threads_started, 0))
        __lock_named(name);
}

static inline void __unlock(enum lock_name name) {
    if (__builtin_expect(__threads_started, 0))
        __unlock_named(name);
}
