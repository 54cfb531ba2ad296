/* Processes: making them, ending them, waiting for them, and who they are. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/malloc/heap.h"
#include "system/unix/thread.h"

enum { MOST_FORK_HANDLERS = 64 };

static struct {
    void (*prepare)(void), (*parent)(void), (*child)(void);
} fork_handlers[MOST_FORK_HANDLERS];
static int fork_handler_count;

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
    static struct __lock lock;
    __lock(&lock);
    int count = fork_handler_count;
    if (count < MOST_FORK_HANDLERS) {
        fork_handlers[count].prepare = prepare;
        fork_handlers[count].parent = parent;
        fork_handlers[count].child = child;
        __atomic_store_n(&fork_handler_count, count + 1, __ATOMIC_RELEASE);
    }
    __unlock(&lock);
    return count < MOST_FORK_HANDLERS ? 0 : ENOMEM;
}

/* A copy of the process is a correct vfork. No handlers run. */
pid_t vfork(void) {
    /* Held across the copy, so that the child's heap is not caught in the middle of a change. */
    __lock(&__heap_lock);
    long child = __copy_process();
    if (child == 0)
        __other_threads = 0;
    __unlock(&__heap_lock);
    return child < 0 ? fail(-child) : child;
}

pid_t fork(void) {
    int count = __atomic_load_n(&fork_handler_count, __ATOMIC_ACQUIRE);
    for (int i = count - 1; i >= 0; i--)
        if (fork_handlers[i].prepare)
            fork_handlers[i].prepare();
    pid_t child = vfork();
    for (int i = 0; i < count; i++) {
        void (*handler)(void) = child ? fork_handlers[i].parent : fork_handlers[i].child;
        if (handler)
            handler();
    }
    return child;
}

int execve(const char *path, char *const arguments[], char *const environment[]) {
    return POSIX(execve, path, arguments, environment);
}

void _exit(int status) {
    _Exit(status);
}

pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) {
    return POSIX(wait4, child, status, options, usage);
}

pid_t waitpid(pid_t child, int *status, int options) {
    return wait4(child, status, options, NULL);
}

pid_t wait(int *status) {
    return wait4(-1, status, 0, NULL);
}

pid_t getpid(void) {
    return KERNEL(getpid);
}

pid_t getppid(void) {
    return KERNEL(getppid);
}

pid_t getpgid(pid_t process) {
    return POSIX(getpgid, process);
}

pid_t getpgrp(void) {
    return KERNEL(getpgid, 0);
}

int setpgid(pid_t process, pid_t group) {
    return POSIX(setpgid, process, group);
}

pid_t getsid(pid_t process) {
    return POSIX(getsid, process);
}

pid_t setsid(void) {
    return POSIX(setsid);
}

uid_t getuid(void) {
    return KERNEL(getuid);
}

uid_t geteuid(void) {
    return KERNEL(geteuid);
}

gid_t getgid(void) {
    return KERNEL(getgid);
}

gid_t getegid(void) {
    return KERNEL(getegid);
}

int getgroups(int capacity, gid_t groups[]) {
    return POSIX(getgroups, capacity, groups);
}

int sched_yield(void) {
    return POSIX(sched_yield);
}
