/* A thread's registers, as ptrace and core files give them. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif

#ifdef __x86_64__
struct user_regs_struct {
    unsigned long long r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi, orig_rax;
    unsigned long long rip, cs, eflags, rsp, ss, fs_base, gs_base, ds, es, fs, gs;
};

struct user_fpregs_struct {
    unsigned short cwd, swd, ftw, fop;
    unsigned long long rip, rdp;
    unsigned mxcsr, mxcr_mask, st_space[32], xmm_space[64], padding[24];
};
#else
struct user_regs_struct {
    unsigned long long regs[31], sp, pc, pstate;
};

struct user_fpsimd_struct {
    __uint128_t vregs[32];
    unsigned fpsr, fpcr;
};
#endif
