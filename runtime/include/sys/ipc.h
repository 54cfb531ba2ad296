/* What System V's queues, semaphores and shared memory have in common. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <sys/types.h>

#define IPC_PRIVATE ((key_t)0)
#define IPC_CREAT 01000
#define IPC_EXCL 02000
#define IPC_NOWAIT 04000
#define IPC_RMID 0
#define IPC_SET 1
#define IPC_STAT 2
#define IPC_INFO 3

/* Programs that do not find glibc expect the key without underscores. */
__extension__ struct ipc_perm {
    union {
        key_t key, __key;
    };
    uid_t uid;
    gid_t gid;
    uid_t cuid;
    gid_t cgid;
    mode_t mode;
    unsigned short __seq;
    unsigned long __reserved[2];
};

key_t ftok(const char *, int);
