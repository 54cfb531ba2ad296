/* Threads on WASI: no second one starts, but locks, keys and timed waits work. */
#include <stdlib.h>

#include "system/system.h"
#include "system/unix/futex.h"

struct thread __only_thread;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
    return ENOTSUP;
}

pthread_t pthread_self(void) {
    return (pthread_t)thread_pointer();
}

int pthread_join(pthread_t thread, void **result) {
    return thread == pthread_self() ? EDEADLK : ESRCH;
}

int pthread_detach(pthread_t thread) {
    return thread == pthread_self() ? 0 : ESRCH;
}

void pthread_exit(void *result) {
    __finish_thread();
    __builtin_trap();
}

int __futex_sleep(int *word, int expected, clockid_t clock, const struct timespec *deadline, int manner) {
    if (*word != expected)
        return 0;
    if (!deadline)
        __abort_with("deadlock: the only thread waits for another\n");
    int error = clock_nanosleep(clock, TIMER_ABSTIME, deadline, NULL);
    return error ? error : ETIMEDOUT;
}

void __futex_wake(int *word, int count, int manner) {}
