/* Sleeping until a word changes, and the lock word built on that. */
#pragma once
#include <limits.h>
#include <time.h>

#include "system/unix/thread.h"

enum { EVERY_WAITER = INT_MAX };

/* A lock word. CONTENDED tells the holder that someone may be asleep. */
enum { UNLOCKED, LOCKED, CONTENDED };

/* The manner of a sleep or a waking: whether other processes may use the word, and whether the sleeper may be
   cancelled. Only Linux has either. */
enum { PRIVATE_WORD = PTHREAD_PROCESS_PRIVATE, SHARED_WORD = PTHREAD_PROCESS_SHARED, CANCELLABLE = 2 };

/* Returns 0 if an object can have this attribute, or else the error. */
static inline int check_sharing(int sharing) {
#ifndef __linux__
    if (sharing == PTHREAD_PROCESS_SHARED)
        return ENOTSUP;
#endif
    return sharing == PTHREAD_PROCESS_PRIVATE || sharing == PTHREAD_PROCESS_SHARED ? 0 : EINVAL;
}

static inline int is_clock_for_waits(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

/* Each system's thread.c has these. The deadline, if there is one, is valid. */
int __futex_sleep(int *word, int expected, clockid_t clock, const struct timespec *deadline, int manner);
void __futex_wake(int *word, int count, int manner);

/* Sleeps if the word still holds `expected`. It may return early, so callers loop. */
static inline void futex_wait(int *word, int expected) {
    __futex_sleep(word, expected, CLOCK_MONOTONIC, NULL, PRIVATE_WORD);
}

/* As futex_wait, with an optional deadline. Returns 0, EINTR, ETIMEDOUT or EINVAL. */
int __futex_wait_until(int *word, int expected, clockid_t clock, const struct timespec *deadline, int manner);

/* Returns whether it replaced `expected` with `desired`. */
static inline int replace_word(int *word, int expected, int desired) {
    return __atomic_compare_exchange_n(word, &expected, desired, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static inline int load_word(const int *word) {
    return __atomic_load_n(word, __ATOMIC_SEQ_CST);
}

static inline void release_word(int *word, int manner) {
    if (__atomic_exchange_n(word, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        __futex_wake(word, 1, manner);
}
