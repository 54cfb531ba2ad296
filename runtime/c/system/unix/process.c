/* Processes: replacing them, ending them, waiting for them, and who they are. */
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int execve(const char *path, char *const arguments[], char *const environment[]) {
    return POSIX(execve, path, arguments, environment);
}

void _exit(int status) {
    _Exit(status);
}

pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) {
    return WAITING(wait4, child, status, options, usage);
}

pid_t wait3(int *status, int options, struct rusage *usage) {
    return wait4(-1, status, options, usage);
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
