/* Switching between stacks. Each architecture's context.c handles the registers. */
#include <stdlib.h>

#include "system/linux/context.h"

int __finish_getcontext(ucontext_t *context) {
    return sigprocmask(SIG_BLOCK, NULL, &context->uc_sigmask);
}

int __finish_swapcontext(ucontext_t *old, const ucontext_t *next) {
    sigprocmask(SIG_SETMASK, &next->uc_sigmask, old ? &old->uc_sigmask : NULL);
    __load_context(next);
}

int setcontext(const ucontext_t *context) {
    return __finish_swapcontext(NULL, context);
}

void __end_context(const ucontext_t *link) {
    if (link)
        setcontext(link);
    exit(EXIT_SUCCESS);
}

/* POSIX has the arguments be ints. Programs pass pointers too, so each is taken as a whole word. */
void makecontext(ucontext_t *context, void (*function)(void), int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    long *top = (long *)((char *)context->uc_stack.ss_sp + context->uc_stack.ss_size);
    __prepare_context(context, top, function, count, arguments);
    va_end(arguments);
}
