/* Signals on Linux: their actions and masks, and sending them to threads. */
#define _GNU_SOURCE
#include <signal.h>

#include "system/unix/thread.h"

enum { SA_RESTORER = 0x04000000 };

struct kernel_action {
    void (*handler)(int);
    unsigned long flags;
    void (*restorer)(void);
    unsigned long mask;
};

static int change_action(int number, const struct sigaction *action, struct sigaction *old) {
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

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (number == CANCEL_SIGNAL || number == IDENTITY_SIGNAL)
        return fail(EINVAL);
    return change_action(number, action, old);
}

void __handle_library_signal(int number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    change_action(number, &action, NULL);
}

int sigaltstack(const stack_t *stack, stack_t *old) {
    if (stack && !(stack->ss_flags & SS_DISABLE) && stack->ss_size < MINSIGSTKSZ) /* the kernel's is lower */
        return fail(ENOMEM);
    return POSIX(sigaltstack, stack, old);
}

static long signal_thread(int id, int number) {
    long process = KERNEL(getpid);
    return KERNEL(tgkill, process, id, number);
}

int tgkill(pid_t process, pid_t thread, int number) {
    return POSIX(tgkill, process, thread, number);
}

/* With signals blocked, no handler can fork between the question and the sending. */
int raise(int number) {
    unsigned long before = block_signals();
    long answer = signal_thread(KERNEL(gettid), number);
    set_blocked_signals(before);
    return __posix_result(answer);
}

int pthread_kill(pthread_t thread, int number) {
    int id = thread_id(thread);
    return id ? -signal_thread(id, number) : 0;
}

siginfo_t __queued_signal(int number, union sigval value) {
    siginfo_t info = {.si_signo = number, .si_code = SI_QUEUE, .__size = {0}};
    info.si_pid = KERNEL(getpid);
    info.si_uid = KERNEL(getuid);
    info.si_value = value;
    return info;
}

int sigqueue(pid_t process, int number, union sigval value) {
    siginfo_t info = __queued_signal(number, value);
    return POSIX(rt_sigqueueinfo, process, number, &info);
}

int pthread_sigqueue(pthread_t thread, int number, union sigval value) {
    siginfo_t info = __queued_signal(number, value);
    int id = thread_id(thread);
    return id ? -KERNEL(rt_tgsigqueueinfo, info.si_pid, id, number, &info) : ESRCH;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    unsigned long allowed = set ? set->__words[0] & ~LIBRARY_SIGNALS : 0;
    return -KERNEL(rt_sigprocmask, how, set ? &allowed : NULL, old, KERNEL_SIGSET_SIZE);
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return __posix_result(-pthread_sigmask(how, set, old));
}

int sigpending(sigset_t *set) {
    return POSIX(rt_sigpending, set, KERNEL_SIGSET_SIZE);
}

int sigsuspend(const sigset_t *mask) {
    return WAITING(rt_sigsuspend, mask, KERNEL_SIGSET_SIZE);
}

int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout) {
    return WAITING(rt_sigtimedwait, set, info, timeout, KERNEL_SIGSET_SIZE);
}

int sigwaitinfo(const sigset_t *set, siginfo_t *info) {
    return sigtimedwait(set, info, NULL);
}

int sigwait(const sigset_t *set, int *number) {
    long answer;
    do
        answer = KERNEL_WAITING(rt_sigtimedwait, set, NULL, NULL, KERNEL_SIGSET_SIZE);
    while (answer == -EINTR);
    if (answer < 0)
        return -answer;
    *number = answer;
    return 0;
}

int sigisemptyset(const sigset_t *set) {
    return !set->__words[0];
}

int sigorset(sigset_t *result, const sigset_t *a, const sigset_t *b) {
    result->__words[0] = a->__words[0] | b->__words[0];
    return 0;
}

int sigandset(sigset_t *result, const sigset_t *a, const sigset_t *b) {
    result->__words[0] = a->__words[0] & b->__words[0];
    return 0;
}
