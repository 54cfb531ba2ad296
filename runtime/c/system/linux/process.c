/* The calls about processes that are Linux's own. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/unix/kernel.h"

void _Exit(int status) {
    for (;;)
        KERNEL(exit_group, status);
}

int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
    return POSIX(waitid, kind, id, info, options, NULL);
}

pid_t gettid(void) {
    return KERNEL(gettid);
}
