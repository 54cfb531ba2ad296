/* Signals on macOS: their actions and masks, and the state that they interrupt. */
#include <pthread.h>
#include <signal.h>

#include "system/system.h"
#include "system/unix/kernel.h"

#define RESET_SIGNAL_STACK 0x80000000

int __system_sigreturn(void *context, unsigned style, uintptr_t token) IMPORT("__sigreturn");

static char has_signal_stack;

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return POSIX(sigaction, number, action, old);
}

/* A library has its own copy of the flag, and only asks if another has given the thread a stack. */
int sigaltstack(const stack_t *stack, stack_t *old) {
    __atomic_store_n(&has_signal_stack, 1, __ATOMIC_RELAXED);
    return POSIX(sigaltstack, stack, old);
}

/* This kernel does not look at the stack pointer: it keeps a mark from a handler's start to its return. */
void __leave_signal_stack(const void *destination) {
    stack_t stack;
    if (!__atomic_load_n(&has_signal_stack, __ATOMIC_RELAXED) || KERNEL(sigaltstack, NULL, &stack) < 0)
        return;
    if ((stack.ss_flags & SS_ONSTACK) && (uintptr_t)destination - (uintptr_t)stack.ss_sp >= stack.ss_size)
        __system_sigreturn(NULL, RESET_SIGNAL_STACK, 0);
}

int raise(int number) {
    return POSIX(raise, number);
}

int pthread_kill(pthread_t thread, int number) {
    return SYSTEM(pthread_kill)(thread, number);
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    return SYSTEM(pthread_sigmask)(how, set, old);
}

/* libSystem's sigprocmask would change the mask of every thread. */
int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    int error = pthread_sigmask(how, set, old);
    return error ? fail(error) : 0;
}

int sigpending(sigset_t *set) {
    return POSIX(sigpending, set);
}

int sigsuspend(const sigset_t *mask) {
    return POSIX(sigsuspend, mask);
}

int sigwait(const sigset_t *set, int *number) {
    return SYSTEM(sigwait)(set, number);
}

struct __fault __fault_context(void *ucontext) {
    mcontext_t state = ((ucontext_t *)ucontext)->uc_mcontext;
#ifdef __aarch64__
    return (struct __fault){.pc = state->__ss.__pc, .sp = state->__ss.__sp, .fp = state->__ss.__fp};
#else
    return (struct __fault){.pc = state->__ss.__rip, .sp = state->__ss.__rsp, .fp = state->__ss.__rbp};
#endif
}
