/* A thread's life, which libSystem manages, and sleeping until a word changes. */
#include <stdlib.h>
#include <unistd.h>

#include "system/lock.h"
#include "system/unix/futex.h"
#include "system/unix/thread.h"

enum { SYSTEM_CREATE_DETACHED = 2 };
enum { COMPARE_AND_WAIT = 0x1, WAKE_ALL = 0x100, NO_ERRNO = 0x1000000 };
enum { MICROS_PER_SECOND = 1000000, NANOS_PER_MICRO = 1000, LONGEST_WAIT_SECONDS = 3600 };

/* libSystem's futex, on which its C++ library rests too. A timeout of 0 means none. */
int __ulock_wait(uint32_t operation, void *word, uint64_t value, uint32_t micros) IMPORT("__ulock_wait");
int __ulock_wake(uint32_t operation, void *word, uint64_t value) IMPORT("__ulock_wake");

/* Room for libSystem's attributes, which are laid out unlike ours. */
union system_attributes {
    pthread_attr_t handle;
    long words[8];
};

struct start {
    void *(*function)(void *);
    void *argument;
};

_Thread_local struct thread __thread_record;

static void *run_thread(void *argument) {
    struct start start = *(struct start *)argument;
    free(argument);
    void *result = start.function(start.argument);
    __finish_thread();
    return result;
}

static int translate(const pthread_attr_t *ours, pthread_attr_t *theirs) {
    size_t size = ours->__stack_size;
    if (size > PTRDIFF_MAX / 2 || ours->__guard_size > PTRDIFF_MAX / 2)
        return EAGAIN;
    if (ours->__detach_state == PTHREAD_CREATE_DETACHED)
        SYSTEM(pthread_attr_setdetachstate)(theirs, SYSTEM_CREATE_DETACHED);
    /* libSystem takes only whole pages. */
    if (ours->__stack) {
        uintptr_t low = round_up((uintptr_t)ours->__stack, PAGE_SIZE), high = (uintptr_t)ours->__stack + size;
        return SYSTEM(pthread_attr_setstack)(theirs, (void *)low, (high - low) & -(size_t)PAGE_SIZE);
    }
    SYSTEM(pthread_attr_setguardsize)(theirs, round_up(ours->__guard_size, PAGE_SIZE));
    return SYSTEM(pthread_attr_setstacksize)(theirs, round_up(size, PAGE_SIZE));
}

static int start_thread(pthread_t *result, const pthread_attr_t *theirs, struct start *start) {
    __threads_started = 1;
    __atomic_fetch_add(&__other_threads, 1, __ATOMIC_SEQ_CST);
    int error = SYSTEM(pthread_create)(result, theirs, run_thread, start);
    if (error)
        __atomic_fetch_sub(&__other_threads, 1, __ATOMIC_SEQ_CST);
    return error;
}

int pthread_create(pthread_t *result, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) {
    struct start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){function, argument};
    union system_attributes theirs;
    SYSTEM(pthread_attr_init)(&theirs.handle);
    int error = translate(attributes ? attributes : &default_attributes, &theirs.handle);
    if (!error)
        error = start_thread(result, &theirs.handle, start);
    SYSTEM(pthread_attr_destroy)(&theirs.handle);
    if (error)
        free(start);
    return error;
}

void pthread_exit(void *result) {
    __finish_thread();
    for (;;)
        SYSTEM(pthread_exit)(result);
}

int pthread_join(pthread_t thread, void **result) {
    return SYSTEM(pthread_join)(thread, result);
}

int pthread_detach(pthread_t thread) {
    return SYSTEM(pthread_detach)(thread);
}

pthread_t pthread_self(void) {
    return SYSTEM(pthread_self)();
}

long __copy_process(void) {
    return KERNEL(fork);
}

void __futex_wake(int *word, int count, int manner) {
    __ulock_wake(COMPARE_AND_WAIT | NO_ERRNO | (count > 1 ? WAKE_ALL : 0), word, 0);
}

/* Rounded up, and no more than the kernel takes at once. */
static long micros_until(clockid_t clock, const struct timespec *deadline) {
    struct timespec now;
    clock_gettime(clock, &now);
    long seconds = deadline->tv_sec - now.tv_sec, nanos = deadline->tv_nsec - now.tv_nsec;
    if (seconds < 0)
        return 0;
    if (seconds > LONGEST_WAIT_SECONDS)
        seconds = LONGEST_WAIT_SECONDS;
    return seconds * MICROS_PER_SECOND + (nanos + NANOS_PER_MICRO - 1) / NANOS_PER_MICRO;
}

int __futex_sleep(int *word, int expected, clockid_t clock, const struct timespec *deadline, int manner) {
    for (;;) {
        long micros = deadline ? micros_until(clock, deadline) : 0;
        if (deadline && micros <= 0)
            return ETIMEDOUT;
        int answer = __ulock_wait(COMPARE_AND_WAIT | NO_ERRNO, word, (unsigned)expected, micros);
        if (answer != -ETIMEDOUT)
            return answer == -EINTR ? EINTR : 0;
    }
}
