/* What context.c and each architecture's context.c give each other. */
#pragma once
#include <stdarg.h>
#include <ucontext.h>

/* These two finish getcontext and swapcontext once the registers are saved. */
int __finish_getcontext(ucontext_t *context);
int __finish_swapcontext(ucontext_t *old, const ucontext_t *next);

/* Where the function of a made context returns to. */
_Noreturn void __end_context(const ucontext_t *link);

/* Loads the registers, and goes on as from a call that returned 0. */
_Noreturn void __load_context(const ucontext_t *context);

/* Has the context call `function` with the `count` arguments, on the stack that ends at `top`. */
void __prepare_context(ucontext_t *context, long *top, void (*function)(void), int count, va_list arguments);

/* The place for `count` arguments on the stack, aligned as a call needs it. */
static inline long *room_for_arguments(long *top, int count) {
    return (long *)((unsigned long)(top - (count > 0 ? count : 0)) & -16UL);
}
