/* A thread's life. One mapping holds its guard, its stack, and then its variables and its record.
   Whoever joins the thread unmaps it; a detached thread unmaps itself. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "system/lock.h"
#include "system/unix/futex.h"
#include "system/unix/thread.h"

enum { STACK_ALIGNMENT = 16 };
enum { FUTEX_WAIT = 0, FUTEX_WAKE = 1, FUTEX_WAIT_BITSET = 9, FUTEX_PRIVATE = 128, FUTEX_REALTIME = 256 };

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
    __finish_thread();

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

long __copy_process(void) {
    long child = KERNEL(clone, SIGCHLD);
    if (child == 0) {
        struct thread *self = current_thread();
        self->id = KERNEL(set_tid_address, &self->id);
    }
    return child;
}

int __futex_sleep(int *word, int expected, clockid_t clock, const struct timespec *deadline) {
    int operation = FUTEX_WAIT_BITSET | FUTEX_PRIVATE | (clock == CLOCK_REALTIME ? FUTEX_REALTIME : 0);
    long answer = KERNEL(futex, word, operation, expected, deadline, NULL, ~0U);
    return answer == -EAGAIN ? 0 : -answer;
}

void __futex_wake(int *word, int count) {
    KERNEL(futex, word, FUTEX_WAKE | FUTEX_PRIVATE, count);
}
