/* System V's message queues, semaphores and shared memory. */
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "system/unix/kernel.h"

/* Every libc on Linux makes the same key, so that their programs can meet. */
key_t ftok(const char *path, int project) {
    struct stat status;
    if (stat(path, &status) < 0)
        return -1;
    return (unsigned)project << 24 | (status.st_dev & 0xff) << 16 | (status.st_ino & 0xffff);
}

int msgget(key_t key, int flags) {
    return POSIX(msgget, key, flags);
}

int msgctl(int queue, int command, struct msqid_ds *status) {
    return POSIX(msgctl, queue, command, status);
}

int msgsnd(int queue, const void *message, size_t size, int flags) {
    return WAITING(msgsnd, queue, message, size, flags);
}

ssize_t msgrcv(int queue, void *message, size_t size, long type, int flags) {
    return WAITING(msgrcv, queue, message, size, type, flags);
}

int semget(key_t key, int count, int flags) {
    return POSIX(semget, key, count, flags);
}

/* A union semun is passed as one word. */
int semctl(int set, int nth, int command, ...) {
    long argument;
    READ_OPTIONAL(argument, command);
    return POSIX(semctl, set, nth, command, argument);
}

int semop(int set, struct sembuf *operations, size_t count) {
    return POSIX(semop, set, operations, count);
}

int semtimedop(int set, struct sembuf *operations, size_t count, const struct timespec *timeout) {
    return POSIX(semtimedop, set, operations, count, timeout);
}

int shmget(key_t key, size_t size, int flags) {
    return POSIX(shmget, key, size, flags);
}

int shmctl(int segment, int command, struct shmid_ds *status) {
    return POSIX(shmctl, segment, command, status);
}

void *shmat(int segment, const void *address, int flags) {
    return (void *)POSIX(shmat, segment, address, flags);
}

int shmdt(const void *address) {
    return POSIX(shmdt, address);
}
