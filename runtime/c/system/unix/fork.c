/* Copying a process, so that the child can use the whole library whatever other threads were doing. */
#include <pthread.h>
#include <unistd.h>

#include "system/lock.h"
#include "system/system.h"
#include "system/unix/thread.h"

enum { MOST_HANDLERS = 64 };

unsigned __fork_depth;

static struct {
    void (*prepare)(void), (*parent)(void), (*child)(void);
} handlers[MOST_HANDLERS];
static int handler_count;

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
    __lock(FORK_HANDLERS_LOCK);
    int count = handler_count;
    if (count < MOST_HANDLERS) {
        handlers[count].prepare = prepare;
        handlers[count].parent = parent;
        handlers[count].child = child;
        __atomic_store_n(&handler_count, count + 1, __ATOMIC_RELEASE);
    }
    __unlock(FORK_HANDLERS_LOCK);
    return count < MOST_HANDLERS ? 0 : ENOMEM;
}

/* A copy of the process is a correct vfork. No handlers run. */
pid_t vfork(void) {
    /* Held across the copy, so that nothing is caught in the middle of a change. */
    for (enum lock_name name = 0; name < LOCK_COUNT; name++)
        __lock(name);
    long child = __copy_process();
    if (child == 0) {
        __other_threads = 0;
        __fork_depth++;
        __inherit_streams();
    }
    for (enum lock_name name = 0; name < LOCK_COUNT; name++)
        __unlock(name);
    return child < 0 ? fail(-child) : child;
}

pid_t fork(void) {
    int count = __atomic_load_n(&handler_count, __ATOMIC_ACQUIRE);
    for (int i = count - 1; i >= 0; i--)
        if (handlers[i].prepare)
            handlers[i].prepare();
    pid_t child = vfork();
    int error = errno;
    for (int i = 0; i < count; i++) {
        void (*handler)(void) = child ? handlers[i].parent : handlers[i].child;
        if (handler)
            handler();
    }
    errno = error;
    return child;
}
