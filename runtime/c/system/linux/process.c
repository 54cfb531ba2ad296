/* The calls about processes that are Linux's own. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/lock.h"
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

/* The kernel changes only the calling thread, which would leave the others their privileges. */
int setreuid(uid_t real, uid_t effective) {
    return __threads_started ? fail(ENOTSUP) : POSIX(setreuid, real, effective);
}

int setregid(gid_t real, gid_t effective) {
    return __threads_started ? fail(ENOTSUP) : POSIX(setregid, real, effective);
}
