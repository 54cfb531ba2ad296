/* The signal mask's part in non-local jumps. Each architecture's setjmp.c handles the registers. */
#include <setjmp.h>
#include <signal.h>

#include "system/system.h"

#ifdef __aarch64__
enum { SAVED_STACK_POINTER = 20 };
#else
enum { SAVED_STACK_POINTER = 6 };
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
