/* Signals: their sets, the simple way to handle them, and sending them to processes. */
#include <signal.h>

#include "system/unix/kernel.h"

#ifndef __linux__
enum { LIBRARY_SIGNALS };
#endif

/* The handler stays in place, and interrupted calls start again. */
void (*signal(int number, void (*handler)(int)))(int) {
    struct sigaction action, old;
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    action.sa_mask.__words[0] = 0;
    return sigaction(number, &action, &old) < 0 ? SIG_ERR : old.sa_handler;
}

int siginterrupt(int number, int interrupts) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) < 0)
        return -1;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}

int kill(pid_t process, int number) {
    return POSIX(kill, process, number);
}

int killpg(pid_t group, int number) {
    return group < 0 ? fail(EINVAL) : kill(-group, number);
}

static int is_signal(int number) {
    return number > 0 && number < NSIG;
}

static unsigned long long signal_bit(int number) {
    return 1ULL << (number - 1);
}

int sigemptyset(sigset_t *set) {
    set->__words[0] = 0;
    return 0;
}

int sigfillset(sigset_t *set) {
    set->__words[0] = ~LIBRARY_SIGNALS;
    return 0;
}

int sigaddset(sigset_t *set, int number) {
    if (!is_signal(number) || (signal_bit(number) & LIBRARY_SIGNALS))
        return fail(EINVAL);
    set->__words[0] |= signal_bit(number);
    return 0;
}

int sigdelset(sigset_t *set, int number) {
    if (!is_signal(number))
        return fail(EINVAL);
    set->__words[0] &= ~signal_bit(number);
    return 0;
}

int sigismember(const sigset_t *set, int number) {
    return is_signal(number) ? (set->__words[0] & signal_bit(number)) != 0 : fail(EINVAL);
}
