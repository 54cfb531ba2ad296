/* POSIX and ISO threads, and each way in which they wait for one another. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <threads.h>

#include "show.h"

enum { THREADS = 4, STEPS = 3000, TURNS = 100 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t permit;
static long by_mutex, by_table, by_permit, turn, initialized;
static atomic_long by_atomic, torn, leaders, destroyed;
static const struct timespec long_ago = {1, 0};

/* Giving way in the middle loses counts unless the caller really is alone. */
static void add_slowly(long *counter) {
    long value = *counter;
    if (value % 256 == 0)
        sched_yield();
    *counter = value + 1;
}

static void initialize(void) {
    add_slowly(&initialized);
}

static void destroy(void *value) {
    destroyed += (long)value;
    if ((long)value == 100)
        pthread_setspecific(key, (void *)1);
}

static void contend(void) {
    pthread_mutex_lock(&mutex);
    add_slowly(&by_mutex);
    pthread_mutex_unlock(&mutex);
    pthread_rwlock_wrlock(&table);
    add_slowly(&by_table);
    add_slowly(&by_table);
    pthread_rwlock_unlock(&table);
    pthread_rwlock_rdlock(&table);
    torn += by_table % 2;
    pthread_rwlock_unlock(&table);
    sem_wait(&permit);
    add_slowly(&by_permit);
    sem_post(&permit);
    atomic_fetch_add_explicit(&by_atomic, 1, memory_order_relaxed);
}

static void *work(void *argument) {
    long number = (long)argument;
    pthread_once(&once, initialize);
    pthread_setspecific(key, (void *)100);
    for (int step = 0; step < STEPS; step++)
        contend();
    for (int round = 0; round < TURNS; round++) {
        pthread_mutex_lock(&mutex);
        while (turn % THREADS != number)
            pthread_cond_wait(&changed, &mutex);
        turn++;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&mutex);
        leaders += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
    }
    errno = number;
    pthread_barrier_wait(&barrier);
    return (void *)(long)errno;
}

static void try_contention(void) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    pthread_key_create(&key, destroy);
    sem_init(&permit, 0, 1);
    pthread_mutex_lock(&mutex); /* taken before there are threads, and released after */
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    pthread_mutex_unlock(&mutex);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        SHOW(pthread_join(threads[i], &result) ? -1 : (long)result);
    }
    printf("%ld %ld %ld %ld %ld\n", by_mutex, by_table, by_permit, turn, initialized);
    printf("%ld %ld %ld %ld\n", by_atomic, torn, leaders, destroyed);
    pthread_setspecific(key, &key);
    pthread_key_delete(key);
    pthread_key_create(&key, NULL);
    SHOW(pthread_getspecific(key));
}

static void try_refusals(int type) {
    pthread_mutex_t typed;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    SHOW(pthread_mutexattr_settype(&attributes, type) || pthread_mutex_init(&typed, &attributes));
    SHOW(pthread_mutex_lock(&typed));
    SHOW(pthread_cond_timedwait(&changed, &typed, &long_ago));
    SHOW(pthread_cond_timedwait(&changed, &typed, &(struct timespec){0, -1}));
    SHOW(pthread_mutex_trylock(&typed));
    SHOW(pthread_mutex_timedlock(&typed, &long_ago));
    for (int i = 0; i < (type == PTHREAD_MUTEX_NORMAL ? 1 : 4); i++)
        SHOW(pthread_mutex_unlock(&typed));
}

static void try_busy_locks(void) {
    SHOW(pthread_rwlock_rdlock(&table) || pthread_rwlock_tryrdlock(&table));
    SHOW(pthread_rwlock_trywrlock(&table));
    SHOW(pthread_rwlock_timedwrlock(&table, &long_ago));
    SHOW(pthread_rwlock_unlock(&table) || pthread_rwlock_unlock(&table) || pthread_rwlock_wrlock(&table));
    SHOW(pthread_rwlock_rdlock(&table));
    SHOW(sem_trywait(&permit));
    SHOW(sem_trywait(&permit));
    SHOW(sem_timedwait(&permit, &long_ago));
    SHOW(pthread_join(pthread_self(), NULL));
}

static void post(void *semaphore) {
    sem_post(semaphore);
}

static void *leave_early(void *unused) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    pthread_cleanup_push(post, &permit);
    pthread_exit(unused);
    pthread_cleanup_pop(0);
}

/* A thread is detached before it can end, or well after: glibc's pthread_detach races with the end itself. */
static void try_detached(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    SHOW(pthread_attr_setstacksize(&attributes, 100));
    SHOW(pthread_attr_setstacksize(&attributes, 200000));
    long failures = 0;
    for (int i = 0; i < 60; i++) {
        pthread_t thread;
        pthread_attr_setdetachstate(&attributes, i % 3 ? PTHREAD_CREATE_JOINABLE : PTHREAD_CREATE_DETACHED);
        pthread_mutex_lock(&mutex);
        failures += pthread_create(&thread, &attributes, leave_early, NULL);
        failures += i % 3 == 1 ? pthread_detach(thread) : 0;
        pthread_mutex_unlock(&mutex);
        sem_wait(&permit);
        if (i % 3 == 2)
            thrd_sleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        failures += i % 3 == 2 ? pthread_detach(thread) : 0;
    }
    SHOW(failures);
}

static int try_to_lock(void *lock) {
    return mtx_trylock(lock) == thrd_busy ? -7 : 0;
}

static void try_iso_threads(void) {
    mtx_t lock;
    cnd_t condition;
    thrd_t thread;
    int result;
    SHOW(mtx_init(&lock, mtx_timed | mtx_recursive) || cnd_init(&condition) || mtx_lock(&lock));
    SHOW(cnd_timedwait(&condition, &lock, &long_ago));
    SHOW(mtx_lock(&lock) || thrd_create(&thread, try_to_lock, &lock));
    SHOW(thrd_join(thread, &result) ? 0 : result);
}

static void *outlive(void *first) {
    pthread_join(*(pthread_t *)first, NULL);
    printf("the last thread's end flushes this\n");
    return NULL;
}

int main(void) {
    try_contention();
    for (int type = PTHREAD_MUTEX_NORMAL; type <= PTHREAD_MUTEX_ERRORCHECK; type++)
        try_refusals(type);
    try_busy_locks();
    try_detached();
    try_iso_threads();

    static pthread_t first, last;
    first = pthread_self();
    pthread_create(&last, NULL, outlive, &first);
    pthread_exit(NULL);
}
