/* Semaphores. Only on Linux can they have names, or be shared between processes. */
#pragma once
#include <bits/timespec.h>

typedef struct {
    int __state;
    long __sharing, __reserved[2];
} sem_t;

int sem_init(sem_t *, int, unsigned);
int sem_destroy(sem_t *);
int sem_post(sem_t *);
int sem_wait(sem_t *);
int sem_trywait(sem_t *);
int sem_timedwait(sem_t *__restrict, const struct timespec *__restrict);
int sem_clockwait(sem_t *__restrict, clockid_t, const struct timespec *__restrict);
int sem_getvalue(sem_t *__restrict, int *__restrict);

#ifdef __linux__
#include <fcntl.h>

#define SEM_FAILED ((sem_t *)0)

sem_t *sem_open(const char *, int, ...);
int sem_close(sem_t *);
int sem_unlink(const char *);
#endif
