/* Unnamed semaphores, for the threads of one process. */
#pragma once
#include <bits/timespec.h>

typedef struct {
    int __state;
    long __reserved[3];
} sem_t;

int sem_init(sem_t *, int, unsigned);
int sem_destroy(sem_t *);
int sem_post(sem_t *);
int sem_wait(sem_t *);
int sem_trywait(sem_t *);
int sem_timedwait(sem_t *__restrict, const struct timespec *__restrict);
int sem_getvalue(sem_t *__restrict, int *__restrict);
