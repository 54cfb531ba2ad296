/* A running thread's name and stack. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "system/unix/futex.h"

enum { NAME_SIZE = 16, SET_OWN_NAME = 15, GET_OWN_NAME = 16 };

/* Reads or writes another thread's name, and answers as KERNEL does. */
static long transfer_name(pthread_t thread, int access, const char *name, size_t size) {
    char path[sizeof "/proc/self/task/2147483647/comm"];
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread_id(thread));
    long fd = KERNEL(openat, AT_FDCWD, path, access | O_CLOEXEC);
    if (fd < 0)
        return fd;
    long answer = access == O_RDONLY ? KERNEL(read, fd, name, size) : KERNEL(write, fd, name, size);
    KERNEL(close, fd);
    return answer;
}

int pthread_setname_np(pthread_t thread, const char *name) {
    if (strlen(name) >= NAME_SIZE)
        return ERANGE;
    if (thread == pthread_self())
        return -KERNEL(prctl, SET_OWN_NAME, name);
    long answer = transfer_name(thread, O_WRONLY, name, strlen(name));
    return answer < 0 ? -answer : 0;
}

int pthread_getname_np(pthread_t thread, char *name, size_t size) {
    if (size < NAME_SIZE)
        return ERANGE;
    if (thread == pthread_self())
        return -KERNEL(prctl, GET_OWN_NAME, name);
    long length = transfer_name(thread, O_RDONLY, name, size);
    if (length <= 0)
        return length ? -length : EIO;
    name[length - 1] = '\0'; /* in place of the newline */
    return 0;
}

/* The kernel puts the program's path at the very top, and lets the stack grow to its limit. */
static void describe_first_stack(pthread_attr_t *attributes) {
    const char *path = (const char *)getauxval(AT_EXECFN);
    uintptr_t top = round_up((uintptr_t)path + strlen(path), PAGE_SIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < top)
        attributes->__stack_size = limit.rlim_cur & -(size_t)PAGE_SIZE;
    attributes->__stack = (char *)top - attributes->__stack_size;
}

int pthread_getattr_np(pthread_t handle, pthread_attr_t *attributes) {
    struct thread *thread = (struct thread *)handle;
    *attributes = default_attributes;
    attributes->__guard_size = thread->guard_size;
    if (load_word(&thread->state) == DETACHED)
        attributes->__detach_state = PTHREAD_CREATE_DETACHED;
    if (thread->mapping) {
        attributes->__stack = thread->stack_top - thread->stack_size;
        attributes->__stack_size = thread->stack_size;
    } else {
        describe_first_stack(attributes);
    }
    return 0;
}
