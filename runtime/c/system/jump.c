/* The signal mask's part in non-local jumps. Each architecture's setjmp.c handles the registers. */
#include <setjmp.h>
#include <signal.h>

void __save_signal_mask(sigjmp_buf buffer, int wanted) {
    buffer->__has_mask = wanted;
    if (wanted)
        sigprocmask(SIG_BLOCK, NULL, &buffer->__mask);
}

void siglongjmp(sigjmp_buf buffer, int value) {
    if (buffer->__has_mask)
        sigprocmask(SIG_SETMASK, &buffer->__mask, NULL);
    _longjmp(buffer, value);
}

void longjmp(jmp_buf buffer, int value) {
    siglongjmp(buffer, value);
}
