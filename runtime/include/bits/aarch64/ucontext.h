/* The interrupted state that Linux passes to a signal handler on AArch64. Part of <signal.h>. */
#pragma once

typedef struct {
    unsigned long long fault_address, regs[31], sp, pc, pstate;
    unsigned char __reserved[4096] __attribute__((__aligned__(16)));
} mcontext_t;

typedef struct ucontext_t {
    unsigned long uc_flags;
    struct ucontext_t *uc_link;
    stack_t uc_stack;
    sigset_t uc_sigmask;
    mcontext_t uc_mcontext;
} ucontext_t;
