/* Signals on Linux: their actions and masks, and sending them to threads. */
#include <signal.h>

#include "system/unix/thread.h"

enum { SA_RESTORER = 0x04000000 };

struct kernel_action {
    void (*handler)(int);
    unsigned long flags;
    void (*restorer)(void);
    unsigned long mask;
};

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    struct kernel_action next, previous;
    if (action) {
        next.handler = action->sa_handler;
        next.flags = (unsigned)action->sa_flags | SA_RESTORER;
        next.restorer = (void (*)(void))((uintptr_t)__return_from_signal + SIGNAL_RETURN_OFFSET);
        next.mask = action->sa_mask.__words[0];
    }
    if (POSIX(rt_sigaction, number, action ? &next : NULL, &previous, KERNEL_SIGSET_SIZE) < 0)
        return -1;
    if (old) {
        old->sa_handler = previous.handler;
        old->sa_flags = previous.flags;
        old->sa_restorer = previous.restorer;
        old->sa_mask.__words[0] = previous.mask;
    }
    return 0;
}

int sigaltstack(const stack_t *stack, stack_t *old) {
    return POSIX(sigaltstack, stack, old);
}

static long signal_thread(int id, int number) {
    long process = KERNEL(getpid);
    return KERNEL(tgkill, process, id, number);
}

int raise(int number) {
    return __posix_result(signal_thread(KERNEL(gettid), number));
}

int pthread_kill(pthread_t thread, int number) {
    int id = __atomic_load_n(&((struct thread *)thread)->id, __ATOMIC_RELAXED);
    return id ? -signal_thread(id, number) : 0;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    return -KERNEL(rt_sigprocmask, how, set, old, KERNEL_SIGSET_SIZE);
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return POSIX(rt_sigprocmask, how, set, old, KERNEL_SIGSET_SIZE);
}

int sigpending(sigset_t *set) {
    return POSIX(rt_sigpending, set, KERNEL_SIGSET_SIZE);
}

int sigsuspend(const sigset_t *mask) {
    return POSIX(rt_sigsuspend, mask, KERNEL_SIGSET_SIZE);
}

int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout) {
    return POSIX(rt_sigtimedwait, set, info, timeout, KERNEL_SIGSET_SIZE);
}

int sigwaitinfo(const sigset_t *set, siginfo_t *info) {
    return sigtimedwait(set, info, NULL);
}

int sigwait(const sigset_t *set, int *number) {
    long answer;
    do
        answer = KERNEL(rt_sigtimedwait, set, NULL, NULL, KERNEL_SIGSET_SIZE);
    while (answer == -EINTR);
    if (answer < 0)
        return -answer;
    *number = answer;
    return 0;
}
