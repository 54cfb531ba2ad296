/* A thread's life. One mapping holds its guard, its stack, and then its variables and its record.
   Whoever joins the thread unmaps it; a detached thread unmaps itself. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "system/linux/futex.h"
#include "system/linux/thread.h"
#include "system/lock.h"

enum { DEFAULT_STACK_SIZE = 8 << 20, STACK_ALIGNMENT = 16 };

enum {
    CLONE_VM = 0x100,
    CLONE_FS = 0x200,
    CLONE_FILES = 0x400,
    CLONE_SIGHAND = 0x800,
    CLONE_THREAD = 0x10000,
    CLONE_SYSVSEM = 0x40000,
    CLONE_SETTLS = 0x80000,
    CLONE_PARENT_SETTID = 0x100000,
    CLONE_CHILD_CLEARTID = 0x200000,
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                   CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID,
};

static const pthread_attr_t default_attributes = {
    .__stack_size = DEFAULT_STACK_SIZE,
    .__guard_size = 1, /* rounded up to a page */
};

int __other_threads;

static struct thread *map_thread(const pthread_attr_t *attributes, char **stack_top) {
    if (attributes->__stack_size > PTRDIFF_MAX / 2 || attributes->__guard_size > PTRDIFF_MAX / 2)
        return NULL;
    size_t guard = attributes->__stack ? 0 : round_up(attributes->__guard_size, PAGE_SIZE);
    size_t stack = attributes->__stack ? 0 : round_up(attributes->__stack_size, PAGE_SIZE);
    size_t size = guard + stack + __thread_area_size();
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (guard && mprotect(mapping, guard, PROT_NONE) < 0) {
        munmap(mapping, size);
        return NULL;
    }
    char *area = mapping + guard + stack;
    char *top = attributes->__stack ? (char *)attributes->__stack + attributes->__stack_size : area;
    *stack_top = top - (uintptr_t)top % STACK_ALIGNMENT;
    struct thread *thread = __place_thread(area);
    thread->mapping = mapping;
    thread->mapping_size = size;
    return thread;
}

static void run_thread(void) {
    struct thread *self = current_thread();
    pthread_exit(self->function(self->argument));
}

int pthread_create(pthread_t *result, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) {
    if (!attributes)
        attributes = &default_attributes;
    char *stack_top;
    struct thread *thread = map_thread(attributes, &stack_top);
    if (!thread)
        return EAGAIN;
    thread->function = function;
    thread->argument = argument;
    thread->canary = current_thread()->canary;
    thread->state = attributes->__detach_state == PTHREAD_CREATE_DETACHED ? DETACHED : JOINABLE;
    *result = (pthread_t)thread;

    __threads_started = 1;
    __atomic_fetch_add(&__other_threads, 1, __ATOMIC_SEQ_CST);
    if (__clone_thread(THREAD_FLAGS, stack_top, &thread->id, thread_pointer_of(thread), run_thread) >= 0)
        return 0;
    __atomic_fetch_sub(&__other_threads, 1, __ATOMIC_SEQ_CST);
    munmap(thread->mapping, thread->mapping_size);
    return EAGAIN;
}

void pthread_exit(void *result) {
    struct thread *self = current_thread();
    self->result = result;
    while (self->cleanup)
        __cleanup_pop(1);
    __destroy_key_values();
    __empty_block_cache();
    if (__atomic_fetch_sub(&__other_threads, 1, __ATOMIC_SEQ_CST) == 0)
        exit(EXIT_SUCCESS);

    /* From here on the stack may vanish: no handler may run on it, and the kernel may not write to it. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    if (!replace_word(&self->state, JOINABLE, ENDED) && self->mapping) {
        KERNEL(set_tid_address, NULL);
        __unmap_and_exit(self->mapping, self->mapping_size);
    }
    for (;;)
        KERNEL(exit, 0);
}

int pthread_join(pthread_t handle, void **result) {
    struct thread *thread = (struct thread *)handle;
    if (thread == current_thread())
        return EDEADLK;
    if (load_word(&thread->state) == DETACHED)
        return EINVAL;
    /* The kernel's wake-up is not of the private kind. */
    for (int id; (id = load_word(&thread->id));)
        KERNEL(futex, &thread->id, FUTEX_WAIT, id, NULL);
    if (result)
        *result = thread->result;
    if (thread->mapping)
        munmap(thread->mapping, thread->mapping_size);
    return 0;
}

int pthread_detach(pthread_t handle) {
    struct thread *thread = (struct thread *)handle;
    return replace_word(&thread->state, JOINABLE, DETACHED) ? 0 : pthread_join(handle, NULL);
}

pthread_t pthread_self(void) {
    return (pthread_t)current_thread();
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

int pthread_attr_setscope(pthread_attr_t *attributes, int scope) {
    if (scope == PTHREAD_SCOPE_SYSTEM)
        return 0;
    return scope == PTHREAD_SCOPE_PROCESS ? ENOTSUP : EINVAL;
}
