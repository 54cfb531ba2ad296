/* Locks, semaphores and memory that processes share, and mutexes that lend priority. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

enum { PROCESSES = 3, ROUNDS = 3000 };

static struct {
    pthread_mutex_t mutex, lending;
    pthread_cond_t condition;
    pthread_rwlock_t lock;
    pthread_barrier_t barrier;
    sem_t done;
    int under_mutex, under_lending, under_lock, turn;
} *shared;

static void make_objects(void) {
    pthread_mutexattr_t mutex;
    pthread_condattr_t condition;
    pthread_rwlockattr_t lock;
    pthread_barrierattr_t barrier;
    int value;
    pthread_mutexattr_init(&mutex), pthread_condattr_init(&condition);
    pthread_rwlockattr_init(&lock), pthread_barrierattr_init(&barrier);
    SHOW(pthread_mutexattr_setpshared(&mutex, PTHREAD_PROCESS_SHARED)), SHOW(pthread_mutexattr_setpshared(&mutex, 9));
    SHOW(pthread_mutexattr_settype(&mutex, PTHREAD_MUTEX_ERRORCHECK));
    pthread_mutexattr_getpshared(&mutex, &value), SHOW(value), pthread_mutexattr_gettype(&mutex, &value), SHOW(value);
    SHOW(pthread_condattr_setpshared(&condition, PTHREAD_PROCESS_SHARED));
    SHOW(pthread_rwlockattr_setpshared(&lock, PTHREAD_PROCESS_SHARED));
    SHOW(pthread_barrierattr_setpshared(&barrier, PTHREAD_PROCESS_SHARED));
    pthread_mutex_init(&shared->mutex, &mutex), pthread_cond_init(&shared->condition, &condition);
    SHOW(pthread_mutexattr_setprotocol(&mutex, PTHREAD_PRIO_INHERIT));
    pthread_mutexattr_settype(&mutex, PTHREAD_MUTEX_RECURSIVE), pthread_mutex_init(&shared->lending, &mutex);
    pthread_rwlock_init(&shared->lock, &lock), pthread_barrier_init(&shared->barrier, &barrier, PROCESSES);
    SHOW(sem_init(&shared->done, 1, 0));
}

static void add_slowly(int *count, int round) {
    int before = *(volatile int *)count;
    if (round % 500 == 0)
        usleep(100);
    *count = before + 1;
}

static void work(int nth) {
    pthread_barrier_wait(&shared->barrier);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&shared->mutex), add_slowly(&shared->under_mutex, round), pthread_mutex_unlock(&shared->mutex);
        pthread_rwlock_wrlock(&shared->lock), add_slowly(&shared->under_lock, round), pthread_rwlock_unlock(&shared->lock);
    }
    for (int round = 0; round < 20; round++) {
        pthread_mutex_lock(&shared->lending), pthread_mutex_lock(&shared->lending);
        pthread_mutex_unlock(&shared->lending), add_slowly(&shared->under_lending, 0), pthread_mutex_unlock(&shared->lending);
    }
    pthread_mutex_lock(&shared->mutex);
    while (shared->turn != nth)
        pthread_cond_wait(&shared->condition, &shared->mutex);
    SHOW(shared->turn++);
    pthread_cond_broadcast(&shared->condition), pthread_mutex_unlock(&shared->mutex);
    sem_post(&shared->done);
}

static void named_objects(void) {
    char name[64];
    sprintf(name, "/bootlift-test-%d", getpid());
    int fd = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600), value;
    SHOW(fcntl(fd, F_GETFD)), SHOW(shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600)), SHOW(write(fd, "ab", 2));
    SHOW(lseek(shm_open(name, O_RDONLY, 0), 0, SEEK_END)), SHOW(shm_unlink(name)), SHOW(shm_unlink(name));
    SHOW(shm_open("/a/b", O_RDWR, 0));

    SHOW(sem_open(name, 0) == SEM_FAILED ? -1 : 0);
    sem_t *semaphore = sem_open(name, O_CREAT, 0600, 1);
    SHOW(sem_open(name, O_CREAT, 0600, 5) == semaphore), SHOW(sem_open(name, O_CREAT | O_EXCL, 0600, 5) ? 0 : -1);
    SHOW(sem_close(semaphore)), SHOW(sem_wait(semaphore)), SHOW(sem_trywait(semaphore));
    if (fork() == 0) {
        sem_close(semaphore), usleep(5000);
        _exit(sem_post(sem_open(name, 0)));
    }
    SHOW(sem_wait(semaphore)), sem_getvalue(semaphore, &value), SHOW(value);
    SHOW(sem_unlink(name)), SHOW(sem_unlink(name)), SHOW(sem_close(semaphore)), SHOW(sem_close(semaphore));
}

int main(void) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    make_objects();
    for (int nth = PROCESSES - 1; nth >= 0; nth--)
        if (fork() == 0)
            work(nth), _exit(0);
    for (int nth = 0; nth < PROCESSES; nth++)
        sem_wait(&shared->done);
    SHOW(shared->under_mutex), SHOW(shared->under_lending), SHOW(shared->under_lock);

    SHOW(pthread_mutex_lock(&shared->mutex)), SHOW(pthread_mutex_lock(&shared->mutex));
    SHOW(pthread_mutex_lock(&shared->lending)), SHOW(pthread_rwlock_wrlock(&shared->lock));
    if (fork() == 0) {
        struct timespec past = {1, 0};
        SHOW(pthread_mutex_unlock(&shared->mutex)), SHOW(pthread_mutex_trylock(&shared->lending));
        SHOW(pthread_mutex_clocklock(&shared->mutex, CLOCK_MONOTONIC, &past));
        SHOW(pthread_mutex_timedlock(&shared->lending, &past)), SHOW(pthread_rwlock_timedrdlock(&shared->lock, &past));
        SHOW(sem_clockwait(&shared->done, CLOCK_MONOTONIC, &past));
        _exit(0);
    }
    while (wait(NULL) > 0) {}
    named_objects();
}
