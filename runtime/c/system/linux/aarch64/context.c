/* The registers of a context. The general ones lie where a signal puts them. The preserved float registers
   and the word that controls them lie at the start of the reserve. */
#include <stddef.h>

#include "system/linux/context.h"

enum { IN_REGISTERS = 8, FUNCTION = 19, LINK = 20 };

_Static_assert(offsetof(ucontext_t, uc_mcontext.regs) == 184, "the instructions count on this");
_Static_assert(offsetof(ucontext_t, uc_mcontext.__reserved) == 184 + 280, "and on this");

/* x9 points to `regs`. `pair` is the instruction that stores or loads two registers. */
#define PRESERVED(pair) \
    pair " x19, x20, [x9, #152]\n" \
    pair " x21, x22, [x9, #168]\n" \
    pair " x23, x24, [x9, #184]\n" \
    pair " x25, x26, [x9, #200]\n" \
    pair " x27, x28, [x9, #216]\n" \
    pair " x29, x30, [x9, #232]\n" \
    pair " d8, d9, [x9, #280]\n" \
    pair " d10, d11, [x9, #296]\n" \
    pair " d12, d13, [x9, #312]\n" \
    pair " d14, d15, [x9, #328]\n"

#define SAVE_CONTEXT \
    "add x9, x0, #184\n" \
    PRESERVED("stp") \
    "mov x10, sp\n" \
    "stp x10, x30, [x9, #248]\n" /* sp and pc */ \
    "mrs x10, fpcr\n" \
    "str x10, [x9, #344]\n"

__attribute__((naked)) int getcontext(ucontext_t *context) {
    __asm__(SAVE_CONTEXT "b __finish_getcontext");
}

__attribute__((naked)) int swapcontext(ucontext_t *old, const ucontext_t *next) {
    __asm__(SAVE_CONTEXT "b __finish_swapcontext");
}

__attribute__((naked)) void __load_context(const ucontext_t *context) {
    __asm__("add x9, x0, #184\n"
            PRESERVED("ldp")
            "ldr x10, [x9, #344]\n"
            "msr fpcr, x10\n"
            "ldp x11, x1, [x9, #0]\n"
            "ldp x2, x3, [x9, #16]\n"
            "ldp x4, x5, [x9, #32]\n"
            "ldp x6, x7, [x9, #48]\n"
            "ldp x10, x16, [x9, #248]\n"
            "mov sp, x10\n"
            "mov x0, #0\n"
            "ret x16");
}

/* The first argument comes in x11, since x0 is the result of the switch. */
__attribute__((naked)) void __start_context(void) {
    __asm__("mov x29, #0\n" /* ends the chain of frames */
            "mov x0, x11\n"
            "blr x19\n"
            "mov x0, x20\n"
            "bl __end_context\n"
            "udf #0");
}

void __prepare_context(ucontext_t *context, long *top, void (*function)(void), int count, va_list arguments) {
    mcontext_t *state = &context->uc_mcontext;
    long *stack = room_for_arguments(top, count - IN_REGISTERS);
    for (int i = 0; i < count; i++) {
        if (i < IN_REGISTERS)
            state->regs[i] = va_arg(arguments, long);
        else
            stack[i - IN_REGISTERS] = va_arg(arguments, long);
    }
    state->regs[FUNCTION] = (long)function;
    state->regs[LINK] = (long)context->uc_link;
    state->sp = (long)stack;
    state->pc = (long)__start_context;
}
