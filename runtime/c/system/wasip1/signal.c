/* Signals on WASI, which sends none: a program gets only those that it raises itself. One that would end a
   process traps. */
#include <signal.h>

#include "system/unix/kernel.h"

static struct sigaction actions[NSIG];
static uint64_t blocked, pending;

static uint64_t bit_of(int number) {
    return (uint64_t)1 << (number - 1);
}

static int is_fixed(int number) {
    return number == SIGKILL || number == SIGSTOP;
}

static void deliver(int number) {
    struct sigaction action = actions[number];
    if (action.sa_handler == SIG_DFL) {
        if (number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH)
            __builtin_trap();
    } else if (action.sa_handler != SIG_IGN) {
        uint64_t before = blocked;
        blocked |= action.sa_mask.__words[0] | (action.sa_flags & SA_NODEFER ? 0 : bit_of(number));
        if (action.sa_flags & SA_RESETHAND)
            actions[number].sa_handler = SIG_DFL;
        if (action.sa_flags & SA_SIGINFO)
            action.sa_sigaction(number, &(siginfo_t){.si_signo = number, .si_code = SI_USER}, NULL);
        else
            action.sa_handler(number);
        blocked = before;
    }
}

static void deliver_unblocked(void) {
    for (uint64_t ready; (ready = pending & ~blocked);) {
        int number = __builtin_ctzll(ready) + 1;
        pending &= ~bit_of(number);
        deliver(number);
    }
}

int __wasi_kill(pid_t process, int number) {
    if (number < 0 || number >= NSIG)
        return -EINVAL;
    if (process != 0 && process != ONLY_PROCESS && process != -ONLY_PROCESS)
        return -ESRCH;
    if (is_fixed(number))
        __builtin_trap();
    if (number)
        pending |= bit_of(number);
    deliver_unblocked();
    return 0;
}

int raise(int number) {
    return POSIX(kill, ONLY_PROCESS, number);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (number <= 0 || number >= NSIG || (action && is_fixed(number)))
        return fail(EINVAL);
    struct sigaction before = actions[number];
    if (action)
        actions[number] = *action;
    if (old)
        *old = before;
    return 0;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    uint64_t before = blocked;
    if (set) {
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
            return EINVAL;
        uint64_t given = set->__words[0];
        blocked = how == SIG_BLOCK ? blocked | given : how == SIG_UNBLOCK ? blocked & ~given : given;
    }
    if (old)
        old->__words[0] = before;
    deliver_unblocked();
    return 0;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return POSIX_RESULT(-pthread_sigmask(how, set, old));
}

int sigpending(sigset_t *set) {
    set->__words[0] = pending;
    return 0;
}
