/* System V's sets of semaphores. As POSIX has it, the program defines union semun. */
#pragma once
#include <sys/ipc.h>

#define _SEM_SEMUN_UNDEFINED 1
#define SEM_UNDO 0x1000
#define GETPID 11
#define GETVAL 12
#define GETALL 13
#define GETNCNT 14
#define GETZCNT 15
#define SETVAL 16
#define SETALL 17
#define SEM_STAT 18
#define SEM_INFO 19

struct semid_ds {
    struct ipc_perm sem_perm;
#ifdef __x86_64__
    time_t sem_otime, __after_otime, sem_ctime, __after_ctime;
#else
    time_t sem_otime, sem_ctime;
#endif
    unsigned long sem_nsems, __reserved[2];
};

struct seminfo {
    int semmap, semmni, semmns, semmnu, semmsl, semopm, semume, semusz, semvmx, semaem;
};

struct sembuf {
    unsigned short sem_num;
    short sem_op, sem_flg;
};

int semget(key_t, int, int);
int semctl(int, int, int, ...);
int semop(int, struct sembuf *, size_t);
int semtimedop(int, struct sembuf *, size_t, const struct timespec *);
