/* Non-local jumps (C17 7.13). Only sigsetjmp saves the signal mask. */
#pragma once
#include <bits/sigset.h>

typedef struct __jmp_buf {
#ifdef __aarch64__
    long __registers[22];
#else
    long __registers[8];
#endif
    int __has_mask;
    sigset_t __mask;
} jmp_buf[1], sigjmp_buf[1];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
int _setjmp(jmp_buf) __attribute__((__returns_twice__));
int __sigsetjmp(sigjmp_buf, int) __attribute__((__returns_twice__));
#define setjmp(buffer) _setjmp(buffer)
#ifdef __wasm__
struct __jmp_buf *__with_signal_mask(sigjmp_buf, int);
#define sigsetjmp(buffer, save_mask) _setjmp(__with_signal_mask(buffer, save_mask))
#else
#define sigsetjmp(buffer, save_mask) __sigsetjmp(buffer, save_mask)
#endif

_Noreturn void longjmp(jmp_buf, int);
_Noreturn void _longjmp(jmp_buf, int);
_Noreturn void siglongjmp(sigjmp_buf, int);

#if defined __OPTIMIZE__ && defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 0 && !defined __wasm__
_Noreturn void __longjmp_chk(jmp_buf, int);
#define longjmp __longjmp_chk
#define _longjmp __longjmp_chk
#define siglongjmp __longjmp_chk
#endif
