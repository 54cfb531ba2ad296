/* The calls about processes that are Linux's own. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/linux/proc.h"
#include "system/unix/kernel.h"

void _Exit(int status) {
    for (;;)
        KERNEL(exit_group, status);
}

int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
    return WAITING(waitid, kind, id, info, options, NULL);
}

pid_t gettid(void) {
    return KERNEL(gettid);
}

pid_t setpgrp(void) {
    return setpgid(0, 0);
}

int fexecve(int fd, char *const arguments[], char *const environment[]) {
    long answer = KERNEL(execveat, fd, "", arguments, environment, AT_EMPTY_PATH);
    if (answer == -ENOSYS) /* as under qemu */
        answer = KERNEL(execve, descriptor_path(&(struct descriptor_path){0}, fd), arguments, environment);
    return fail(-answer);
}

int acct(const char *path) {
    return POSIX(acct, path);
}

static int silence_standard_streams(void) {
    int null = open("/dev/null", O_RDWR);
    if (null < 0)
        return -1;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    return null > STDERR_FILENO ? close(null) : 0;
}

/* What may fail comes first, while the caller's parent still hears of it. */
int daemon(int keeps_directory, int keeps_streams) {
    if ((!keeps_directory && chdir("/") < 0) || (!keeps_streams && silence_standard_streams() < 0))
        return -1;
    pid_t child = fork();
    if (child > 0)
        _exit(EXIT_SUCCESS);
    return child < 0 || setsid() < 0 ? -1 : 0;
}
