/* A thread's life. One mapping holds its guard, its stack, and then its variables and its record.
   Whoever joins the thread unmaps it; a detached thread unmaps itself. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "system/linux/futex.h"
#include "system/lock.h"
#include "system/unix/futex.h"
#include "system/unix/thread.h"

enum {
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                   CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID,
};

static struct thread *map_thread(const pthread_attr_t *attributes) {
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
    struct thread *thread = __place_thread(area);
    thread->stack_top = attributes->__stack ? (char *)attributes->__stack + attributes->__stack_size : area;
    thread->stack_size = attributes->__stack ? attributes->__stack_size : stack;
    thread->guard_size = guard;
    thread->mapping = mapping;
    thread->mapping_size = size;
    return thread;
}

/* The caller of these two holds THREADS_LOCK. */

static void enter_ring(struct thread *thread) {
    struct thread *self = current_thread();
    thread->previous = self;
    thread->next = self->next ? self->next : self;
    thread->next->previous = self->next = thread;
}

static void leave_ring(struct thread *thread) {
    if (thread->next) {
        thread->next->previous = thread->previous;
        thread->previous->next = thread->next;
    }
}

static int run_thread(void *argument) {
    struct thread *self = argument;
    if (self->has_cancelled_creator) /* whose mask may hold the signal for that */
        change_blocked_signals(SIG_UNBLOCK, LIBRARY_SIGNALS);
    if (self->awaits_scheduling) {
        __lock(THREADS_LOCK);
        __unlock(THREADS_LOCK);
    }
    pthread_exit(self->function ? self->function(self->argument) : NULL);
}

/* A thread that cannot have its scheduling ends without calling its function. */
static int schedule(struct thread *thread, const pthread_attr_t *attributes) {
    struct sched_param parameters = {attributes->__priority};
    int error = -KERNEL(sched_setscheduler, thread->id, attributes->__policy, &parameters);
    if (error) {
        thread->function = NULL;
        thread->state = DETACHED;
    }
    return error;
}

/* The caller holds THREADS_LOCK, so the thread cannot end before this does. */
static int start_thread(struct thread *thread, const pthread_attr_t *attributes) {
    __atomic_fetch_add(&__other_threads, 1, __ATOMIC_SEQ_CST);
    if (clone_calling(run_thread, thread, THREAD_FLAGS, thread->stack_top, &thread->id, &thread->id,
                      thread_pointer_of(thread)) < 0) {
        __atomic_fetch_sub(&__other_threads, 1, __ATOMIC_SEQ_CST);
        munmap(thread->mapping, thread->mapping_size);
        return EAGAIN;
    }
    enter_ring(thread);
    return thread->awaits_scheduling ? schedule(thread, attributes) : 0;
}

/* The program that started this one may have left the library's signals blocked. */
void __prepare_for_threads(void) {
    if (!__threads_started)
        change_blocked_signals(SIG_UNBLOCK, LIBRARY_SIGNALS);
    __threads_started = 1;
}

int pthread_create(pthread_t *result, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) {
    if (!attributes)
        attributes = &default_attributes;
    struct thread *thread = map_thread(attributes);
    if (!thread)
        return EAGAIN;
    thread->function = function;
    thread->argument = argument;
    thread->canary = current_thread()->canary;
    thread->state = attributes->__detach_state == PTHREAD_CREATE_DETACHED ? DETACHED : JOINABLE;
    thread->awaits_scheduling = attributes->__inheritance == PTHREAD_EXPLICIT_SCHED;
    thread->has_cancelled_creator = current_thread()->is_cancelled;
    *result = (pthread_t)thread;

    __prepare_for_threads();
    __lock(THREADS_LOCK);
    int error = start_thread(thread, attributes);
    __unlock(THREADS_LOCK);
    return error;
}

void pthread_exit(void *result) {
    struct thread *self = current_thread();
    self->result = result;
    __finish_thread();
    block_signals();
    if (self->abandon_mutexes)
        self->abandon_mutexes();
    __lock(THREADS_LOCK);
    leave_ring(self);
    __unlock(THREADS_LOCK);

    /* From here on the stack may vanish: no handler may run on it, and the kernel may not write to it. */
    if (!replace_word(&self->state, JOINABLE, ENDED) && self->mapping) {
        set_blocked_signals(~0UL);
        KERNEL(set_tid_address, NULL);
        __unmap_and_exit(self->mapping, self->mapping_size);
    }
    for (;;)
        KERNEL(exit, 0);
}

/* The kernel's wake-up is not of the private kind. */
static int join(struct thread *thread, void **result, const struct timespec *deadline, int manner) {
    if (thread == current_thread())
        return EDEADLK;
    if (load_word(&thread->state) == DETACHED)
        return EINVAL;
    for (int id; (id = load_word(&thread->id));) {
        int error = __futex_wait_until(&thread->id, id, CLOCK_REALTIME, deadline, SHARED_WORD | manner);
        if (error && error != EINTR)
            return error;
    }
    if (result)
        *result = thread->result;
    if (thread->mapping)
        munmap(thread->mapping, thread->mapping_size);
    return 0;
}

int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *deadline) {
    test_cancellation();
    return join((struct thread *)thread, result, deadline, CANCELLABLE);
}

int pthread_join(pthread_t thread, void **result) {
    return pthread_timedjoin_np(thread, result, NULL);
}

int pthread_tryjoin_np(pthread_t thread, void **result) {
    return thread_id(thread) ? EBUSY : join((struct thread *)thread, result, NULL, 0);
}

int pthread_detach(pthread_t handle) {
    struct thread *thread = (struct thread *)handle;
    return replace_word(&thread->state, JOINABLE, DETACHED) ? 0 : join(thread, NULL, NULL, 0);
}

pthread_t pthread_self(void) {
    return (pthread_t)current_thread();
}

long __copy_process(void) {
    long child = KERNEL(clone, SIGCHLD);
    if (child == 0) {
        struct thread *self = current_thread();
        self->id = KERNEL(set_tid_address, &self->id);
        self->next = self->previous = NULL;
        self->robust.first = 0;
    }
    return child;
}

static int privacy(int manner) {
    return manner & SHARED_WORD ? 0 : FUTEX_PRIVATE;
}

int __futex_sleep(int *word, int expected, clockid_t clock, const struct timespec *deadline, int manner) {
    int operation = FUTEX_WAIT_BITSET | privacy(manner) | (clock == CLOCK_REALTIME ? FUTEX_REALTIME : 0);
    long answer = manner & CANCELLABLE ? KERNEL_WAITING(futex, word, operation, expected, deadline, NULL, ~0U)
                                       : KERNEL(futex, word, operation, expected, deadline, NULL, ~0U);
    return answer == -EAGAIN ? 0 : -answer;
}

void __futex_wake(int *word, int count, int manner) {
    KERNEL(futex, word, FUTEX_WAKE | privacy(manner), count);
}
