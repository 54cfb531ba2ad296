/* The threads of ISO C, on those of POSIX. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>

static int outcome(int error) {
    switch (error) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ENOMEM: return thrd_nomem;
    case ETIMEDOUT: return thrd_timedout;
    default: return thrd_error;
    }
}

struct start {
    thrd_start_t function;
    void *argument;
};

static void *run_start(void *allocated) {
    struct start start = *(struct start *)allocated;
    free(allocated);
    return (void *)(intptr_t)start.function(start.argument);
}

int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
    struct start *start = malloc(sizeof *start);
    if (!start)
        return thrd_nomem;
    *start = (struct start){function, argument};
    int error = pthread_create(thread, NULL, run_start, start);
    if (error)
        free(start);
    return outcome(error);
}

int thrd_join(thrd_t thread, int *result) {
    void *value;
    int error = pthread_join(thread, &value);
    if (!error && result)
        *result = (intptr_t)value;
    return outcome(error);
}

int thrd_detach(thrd_t thread) {
    return outcome(pthread_detach(thread));
}

void thrd_exit(int result) {
    pthread_exit((void *)(intptr_t)result);
}

thrd_t thrd_current(void) {
    return pthread_self();
}

int thrd_equal(thrd_t a, thrd_t b) {
    return pthread_equal(a, b);
}

int thrd_sleep(const struct timespec *duration, struct timespec *left) {
    enum { INTERRUPTED = -1, FAILED = -2 };
    int error = clock_nanosleep(CLOCK_REALTIME, 0, duration, left);
    if (!error)
        return 0;
    return error == EINTR ? INTERRUPTED : FAILED;
}

void thrd_yield(void) {
    sched_yield();
}

void call_once(once_flag *once, void (*function)(void)) {
    pthread_once(once, function);
}

int mtx_init(mtx_t *mutex, int type) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (type & mtx_recursive)
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    return outcome(pthread_mutex_init(mutex, &attributes));
}

void mtx_destroy(mtx_t *mutex) {
    pthread_mutex_destroy(mutex);
}

int mtx_lock(mtx_t *mutex) {
    return outcome(pthread_mutex_lock(mutex));
}

int mtx_trylock(mtx_t *mutex) {
    return outcome(pthread_mutex_trylock(mutex));
}

int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline) {
    return outcome(pthread_mutex_timedlock(mutex, deadline));
}

int mtx_unlock(mtx_t *mutex) {
    return outcome(pthread_mutex_unlock(mutex));
}

int cnd_init(cnd_t *condition) {
    return outcome(pthread_cond_init(condition, NULL));
}

void cnd_destroy(cnd_t *condition) {
    pthread_cond_destroy(condition);
}

int cnd_signal(cnd_t *condition) {
    return outcome(pthread_cond_signal(condition));
}

int cnd_broadcast(cnd_t *condition) {
    return outcome(pthread_cond_broadcast(condition));
}

int cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return outcome(pthread_cond_wait(condition, mutex));
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
    return outcome(pthread_cond_timedwait(condition, mutex, deadline));
}

int tss_create(tss_t *key, tss_dtor_t destructor) {
    return outcome(pthread_key_create(key, destructor));
}

void tss_delete(tss_t key) {
    pthread_key_delete(key);
}

void *tss_get(tss_t key) {
    return pthread_getspecific(key);
}

int tss_set(tss_t key, void *value) {
    return outcome(pthread_setspecific(key, value));
}
