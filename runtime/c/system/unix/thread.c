/* A thread's attributes, its cleanup handlers and settings for cancellation, and its end. */
#include <stdlib.h>

#include "system/unix/thread.h"

int __other_threads;

void __finish_thread(void) {
    current_thread()->cancel.state = PTHREAD_CANCEL_DISABLE;
    while (current_thread()->cleanup)
        __cleanup_pop(1);
    __destroy_key_values();
    __empty_block_cache();
    if (__atomic_fetch_sub(&__other_threads, 1, __ATOMIC_SEQ_CST) == 0)
        exit(EXIT_SUCCESS);
}

int pthread_equal(pthread_t a, pthread_t b) {
    return a == b;
}

void __cleanup_push(struct __cleanup *handler) {
    handler->__outer = current_thread()->cleanup;
    current_thread()->cleanup = handler;
}

void __cleanup_pop(int execute) {
    struct __cleanup *handler = current_thread()->cleanup;
    current_thread()->cleanup = handler->__outer;
    if (execute)
        handler->__function(handler->__argument);
}

/* Each setting has two values. */
static int change_cancel_setting(char *setting, int value, int *old) {
    if (value != 0 && value != 1)
        return EINVAL;
    int before = __atomic_exchange_n(setting, value, __ATOMIC_SEQ_CST);
    if (old)
        *old = before;
    if (current_thread()->cancel.type == PTHREAD_CANCEL_ASYNCHRONOUS)
        test_cancellation();
    return 0;
}

int pthread_setcancelstate(int state, int *old) {
    return change_cancel_setting(&current_thread()->cancel.state, state, old);
}

int pthread_setcanceltype(int type, int *old) {
    return change_cancel_setting(&current_thread()->cancel.type, type, old);
}

void pthread_testcancel(void) {
    test_cancellation();
}

int pthread_attr_init(pthread_attr_t *attributes) {
    *attributes = default_attributes;
    attributes->__guard_size = PAGE_SIZE;
    return 0;
}

int pthread_attr_destroy(pthread_attr_t *attributes) {
    return 0;
}

int pthread_attr_getdetachstate(const pthread_attr_t *attributes, int *state) {
    *state = attributes->__detach_state;
    return 0;
}

int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state) {
    if (state != PTHREAD_CREATE_JOINABLE && state != PTHREAD_CREATE_DETACHED)
        return EINVAL;
    attributes->__detach_state = state;
    return 0;
}

int pthread_attr_getstacksize(const pthread_attr_t *attributes, size_t *size) {
    *size = attributes->__stack_size;
    return 0;
}

int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size) {
    return pthread_attr_setstack(attributes, attributes->__stack, size);
}

int pthread_attr_getguardsize(const pthread_attr_t *attributes, size_t *size) {
    *size = attributes->__guard_size;
    return 0;
}

int pthread_attr_setguardsize(pthread_attr_t *attributes, size_t size) {
    attributes->__guard_size = size;
    return 0;
}

int pthread_attr_getstack(const pthread_attr_t *attributes, void **stack, size_t *size) {
    *stack = attributes->__stack;
    return pthread_attr_getstacksize(attributes, size);
}

int pthread_attr_setstack(pthread_attr_t *attributes, void *stack, size_t size) {
    if (size < PTHREAD_STACK_MIN)
        return EINVAL;
    attributes->__stack = stack;
    attributes->__stack_size = size;
    return 0;
}

int pthread_attr_getscope(const pthread_attr_t *attributes, int *scope) {
    *scope = PTHREAD_SCOPE_SYSTEM;
    return 0;
}

int pthread_attr_setscope(pthread_attr_t *attributes, int scope) {
    if (scope == PTHREAD_SCOPE_SYSTEM)
        return 0;
    return scope == PTHREAD_SCOPE_PROCESS ? ENOTSUP : EINVAL;
}
