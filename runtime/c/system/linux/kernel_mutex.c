/* The mutexes that are shared between processes, robust, or lend their waiters' priority to their owner.

   Their word is as the kernel understands it: the owner's id and two flags. When a thread dies, the kernel
   walks its list of robust mutexes, marks each and wakes a waiter. A link is the address of the next mutex's
   __next_held, with the low bit set if that one lends priority. */
#include "system/linux/futex.h"
#include "system/unix/mutex.h"

enum { HAS_WAITERS = INT_MIN, OWNER_DIED = 0x40000000, OWNER = OWNER_DIED - 1 };
enum { CONSISTENT, INCONSISTENT, UNRECOVERABLE };

static int is_owner(pthread_mutex_t *mutex) {
    return (load_word(&mutex->__state) & OWNER) == current_thread()->id;
}

static uintptr_t link_to(pthread_mutex_t *mutex) {
    return (uintptr_t)&mutex->__next_held | !!(mutex->__type & MUTEX_INHERITS);
}

static pthread_mutex_t *mutex_at(uintptr_t link) {
    return (pthread_mutex_t *)((link & ~1UL) - offsetof(pthread_mutex_t, __next_held));
}

/* The kernel may read the list between any two instructions. */
static void publish(uintptr_t *place, uintptr_t link) {
    __atomic_store_n(place, link, __ATOMIC_SEQ_CST);
}

static void release(pthread_mutex_t *mutex) {
    int *word = &mutex->__state;
    if (mutex->__type & MUTEX_INHERITS) {
        if (!replace_word(word, current_thread()->id, UNLOCKED))
            KERNEL(futex, word, FUTEX_UNLOCK_PI);
    } else if (__atomic_exchange_n(word, UNLOCKED, __ATOMIC_SEQ_CST) & HAS_WAITERS) {
        __futex_wake(word, 1, SHARED_WORD);
    }
}

static void release_robust(pthread_mutex_t *mutex) {
    struct robust_list *list = &current_thread()->robust;
    uintptr_t *place = &list->first;
    while (*place != link_to(mutex))
        place = &mutex_at(*place)->__next_held;
    publish(&list->pending, link_to(mutex));
    publish(place, mutex->__next_held);
    release(mutex);
    publish(&list->pending, 0);
}

/* A thread that exits cannot leave this to the kernel, since its list may be unmapped by then. */
static void abandon_mutexes(void) {
    struct robust_list *list = &current_thread()->robust;
    while (list->first && list->first != (uintptr_t)list) {
        pthread_mutex_t *mutex = mutex_at(list->first);
        mutex->__health = INCONSISTENT;
        release_robust(mutex);
    }
    KERNEL(set_robust_list, NULL, sizeof *list);
}

static struct robust_list *own_list(void) {
    struct thread *self = current_thread();
    if (!self->robust.first) {
        long word_offset = offsetof(pthread_mutex_t, __state) - offsetof(pthread_mutex_t, __next_held);
        self->robust = (struct robust_list){(uintptr_t)&self->robust, word_offset};
        self->abandon_mutexes = abandon_mutexes;
        KERNEL(set_robust_list, &self->robust, sizeof self->robust);
    }
    return &self->robust;
}

static int take_plain(int *word, int may_wait, clockid_t clock, const struct timespec *deadline) {
    /* Whoever has slept cannot know that nobody else does. */
    for (int claim = current_thread()->id;;) {
        int seen = load_word(word);
        if (!(seen & OWNER)) {
            if (replace_word(word, seen, seen | claim))
                return 0;
        } else if (!may_wait) {
            return EBUSY;
        } else if (replace_word(word, seen, seen | HAS_WAITERS)) {
            int error = __futex_wait_until(word, seen | HAS_WAITERS, clock, deadline, SHARED_WORD);
            if (error && error != EINTR)
                return error;
            claim |= HAS_WAITERS;
        }
    }
}

static int take_lending(int *word, int may_wait, clockid_t clock, const struct timespec *deadline) {
    if (replace_word(word, UNLOCKED, current_thread()->id))
        return 0;
    if (!may_wait)
        return KERNEL(futex, word, FUTEX_TRYLOCK_PI) < 0 ? EBUSY : 0;
    int operation = clock == CLOCK_REALTIME ? FUTEX_LOCK_PI : FUTEX_LOCK_PI_MONOTONIC;
    int error = -KERNEL(futex, word, operation, 0, deadline);
    /* The kernel sees that the mutex will never be free, but POSIX wants the wait all the same. */
    if (error == EDEADLK || error == ESRCH)
        while (!(error = __futex_wait_until(&(int){0}, 0, clock, deadline, PRIVATE_WORD)) || error == EINTR) {}
    return error;
}

static int take(pthread_mutex_t *mutex, int may_wait, clockid_t clock, const struct timespec *deadline) {
    return mutex->__type & MUTEX_INHERITS ? take_lending(&mutex->__state, may_wait, clock, deadline)
                                          : take_plain(&mutex->__state, may_wait, clock, deadline);
}

/* What the new owner of a robust mutex is told. */
static int examine(pthread_mutex_t *mutex) {
    int has_owner_died = __atomic_fetch_and(&mutex->__state, ~OWNER_DIED, __ATOMIC_SEQ_CST) & OWNER_DIED;
    mutex->__depth = 0;
    if (mutex->__health == UNRECOVERABLE) {
        release_robust(mutex);
        return ENOTRECOVERABLE;
    }
    if (has_owner_died)
        mutex->__health = INCONSISTENT;
    return mutex->__health == INCONSISTENT ? EOWNERDEAD : 0;
}

int __kernel_mutex_lock(pthread_mutex_t *mutex, int may_wait, clockid_t clock, const struct timespec *deadline) {
    if (mutex_kind(mutex) == PTHREAD_MUTEX_RECURSIVE && is_owner(mutex))
        return deepen_mutex(mutex);
    if (mutex_kind(mutex) == PTHREAD_MUTEX_ERRORCHECK && may_wait && is_owner(mutex))
        return EDEADLK;
    if (!(mutex->__type & MUTEX_ROBUST))
        return take(mutex, may_wait, clock, deadline);
    struct robust_list *list = own_list();
    publish(&list->pending, link_to(mutex));
    int error = take(mutex, may_wait, clock, deadline);
    if (!error) {
        mutex->__next_held = list->first;
        publish(&list->first, link_to(mutex));
    }
    publish(&list->pending, 0);
    return error ? error : examine(mutex);
}

int __kernel_mutex_unlock(pthread_mutex_t *mutex) {
    if (mutex->__type != MUTEX_SHARED && !is_owner(mutex))
        return EPERM;
    if (mutex->__depth) {
        mutex->__depth--;
    } else if (mutex->__type & MUTEX_ROBUST) {
        if (mutex->__health == INCONSISTENT)
            mutex->__health = UNRECOVERABLE;
        release_robust(mutex);
    } else {
        release(mutex);
    }
    return 0;
}

int pthread_mutex_consistent(pthread_mutex_t *mutex) {
    if (mutex->__health != INCONSISTENT || !is_owner(mutex))
        return EINVAL;
    mutex->__health = CONSISTENT;
    return 0;
}

int pthread_mutexattr_getrobust(const pthread_mutexattr_t *attributes, int *robustness) {
    *robustness = attributes->__type & MUTEX_ROBUST ? PTHREAD_MUTEX_ROBUST : PTHREAD_MUTEX_STALLED;
    return 0;
}

int pthread_mutexattr_setrobust(pthread_mutexattr_t *attributes, int robustness) {
    if (robustness != PTHREAD_MUTEX_STALLED && robustness != PTHREAD_MUTEX_ROBUST)
        return EINVAL;
    set_mutex_flag(attributes, MUTEX_ROBUST, robustness == PTHREAD_MUTEX_ROBUST);
    return 0;
}

int pthread_mutexattr_getprotocol(const pthread_mutexattr_t *attributes, int *protocol) {
    *protocol = attributes->__type & MUTEX_INHERITS ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE;
    return 0;
}

int pthread_mutexattr_setprotocol(pthread_mutexattr_t *attributes, int protocol) {
    if (protocol != PTHREAD_PRIO_NONE && protocol != PTHREAD_PRIO_INHERIT)
        return protocol == PTHREAD_PRIO_PROTECT ? ENOTSUP : EINVAL;
    set_mutex_flag(attributes, MUTEX_INHERITS, protocol == PTHREAD_PRIO_INHERIT);
    return 0;
}
