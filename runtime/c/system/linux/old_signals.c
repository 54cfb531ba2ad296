/* System V's calls on one signal, which XSI still has. */
#define _GNU_SOURCE
#include <signal.h>

/* Returns whether the signal was blocked before, or -1. */
static int change_blocking(int how, int number) {
    sigset_t only, before;
    sigemptyset(&only);
    if (sigaddset(&only, number) < 0)
        return -1;
    sigprocmask(how, &only, &before);
    return sigismember(&before, number);
}

int sighold(int number) {
    return change_blocking(SIG_BLOCK, number) < 0 ? -1 : 0;
}

int sigrelse(int number) {
    return change_blocking(SIG_UNBLOCK, number) < 0 ? -1 : 0;
}

int sigignore(int number) {
    return signal(number, SIG_IGN) == SIG_ERR ? -1 : 0;
}

int sigpause(int number) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return sigdelset(&blocked, number) < 0 ? -1 : sigsuspend(&blocked);
}

sighandler_t sigset(int number, sighandler_t handler) {
    struct sigaction action = {.sa_handler = handler}, old;
    if (sigaction(number, handler == SIG_HOLD ? NULL : &action, &old) < 0)
        return SIG_ERR;
    return change_blocking(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, number) ? SIG_HOLD : old.sa_handler;
}
