/* Processes that share some of their resources, and name spaces. */
#define _GNU_SOURCE
#include <sched.h>

#include "system/unix/kernel.h"

/* The child has no thread record of its own: if it shares memory, it shares errno and malloc's cache too. */
int clone(int (*function)(void *), void *stack_top, int flags, void *argument, ...) {
    va_list rest;
    va_start(rest, argument);
    int *parent_id = va_arg(rest, int *);
    void *pointer = va_arg(rest, void *);
    int *child_id = va_arg(rest, int *);
    va_end(rest);
    if (!function || !stack_top)
        return fail(EINVAL);
    int id = clone_calling(function, argument, (unsigned)flags, stack_top, parent_id, child_id, pointer);
    return __posix_result(id);
}

int unshare(int flags) {
    return POSIX(unshare, flags);
}

int setns(int fd, int kind) {
    return POSIX(setns, fd, kind);
}
