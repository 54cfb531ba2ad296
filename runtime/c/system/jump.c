/* Non-local jumps. Each architecture's jump.h has the instructions; wasm has wasip1/jump.c in their place. */
#include <setjmp.h>
#include <signal.h>

#include "system/system.h"

#if defined __aarch64__
#include "system/unix/aarch64/jump.h"
#elif defined __x86_64__
#include "system/unix/x86_64/jump.h"
#endif

#ifndef __wasm__
#undef setjmp

__attribute__((naked)) int setjmp(jmp_buf buffer) {
    __asm__(SAVE_REGISTERS RETURN_WITHOUT_MASK);
}

__attribute__((naked)) int _setjmp(jmp_buf buffer) {
    __asm__(SAVE_REGISTERS RETURN_WITHOUT_MASK);
}

__attribute__((naked)) int __sigsetjmp(sigjmp_buf buffer, int save_mask) {
    __asm__(SAVE_REGISTERS SAVE_MASK_AND_RETURN);
}

__attribute__((naked)) void _longjmp(jmp_buf buffer, int value) {
    __asm__(RESTORE_AND_RETURN);
}
#endif

void __save_signal_mask(sigjmp_buf buffer, int wanted) {
    buffer->__has_mask = wanted;
    if (wanted)
        sigprocmask(SIG_BLOCK, NULL, &buffer->__mask);
}

void siglongjmp(sigjmp_buf buffer, int value) {
    __leave_signal_stack((void *)buffer->__registers[SAVED_STACK_POINTER]);
    if (buffer->__has_mask)
        sigprocmask(SIG_SETMASK, &buffer->__mask, NULL);
    _longjmp(buffer, value);
}

void longjmp(jmp_buf buffer, int value) {
#ifdef __wasm__
    /* There setjmp leaves __has_mask as it was. */
    _longjmp(buffer, value);
#else
    siglongjmp(buffer, value);
#endif
}

#ifndef __wasm__
/* For _FORTIFY_SOURCE. A frame below this one has ended, unless the jump leaves the signal stack. */
__attribute__((noinline)) _Noreturn void __longjmp_chk(jmp_buf buffer, int value) {
    stack_t stack;
    uintptr_t destination = buffer->__registers[SAVED_STACK_POINTER];
    /* A frame starts at the signal stack's first byte only if it holds that stack. */
    if (destination < (uintptr_t)&stack && sigaltstack(NULL, &stack) == 0 &&
        (!(stack.ss_flags & SS_ONSTACK) || destination - (uintptr_t)stack.ss_sp - 1 < stack.ss_size))
        __abort_with("longjmp to a function that has returned\n");
    siglongjmp(buffer, value);
}
#endif
