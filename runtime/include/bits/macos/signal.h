/* The numbers, flags and structures of signals on macOS. Part of <signal.h>. */
#pragma once

#define SIGEMT 7
#define SIGBUS 10
#define SIGSYS 12
#define SIGURG 16
#define SIGSTOP 17
#define SIGTSTP 18
#define SIGCONT 19
#define SIGCHLD 20
#define SIGIO 23
#define SIGINFO 29
#define SIGUSR1 30
#define SIGUSR2 31
#define NSIG 32

#define SIG_BLOCK 1
#define SIG_UNBLOCK 2
#define SIG_SETMASK 3

#define SA_ONSTACK 0x1
#define SA_RESTART 0x2
#define SA_RESETHAND 0x4
#define SA_NOCLDSTOP 0x8
#define SA_NODEFER 0x10
#define SA_NOCLDWAIT 0x20
#define SA_SIGINFO 0x40

#define SS_ONSTACK 1
#define SS_DISABLE 4
#define MINSIGSTKSZ 32768
#define SIGSTKSZ 131072

#define SI_USER 0x10001
#define SI_QUEUE 0x10002
#define ILL_ILLOPC 1
#define ILL_ILLTRP 2
#define ILL_ILLOPN 4
#define FPE_FLTDIV 1
#define FPE_FLTOVF 2
#define FPE_FLTUND 3
#define FPE_FLTRES 4
#define FPE_FLTINV 5
#define FPE_INTDIV 7
#define FPE_INTOVF 8

typedef struct {
    int si_signo, si_errno, si_code;
    pid_t si_pid;
    uid_t si_uid;
    int si_status;
    void *si_addr;
    union sigval si_value;
    long si_band, __reserved[7];
} siginfo_t;

struct sigaction {
    union {
        void (*sa_handler)(int);
        void (*sa_sigaction)(int, siginfo_t *, void *);
    };
    sigset_t sa_mask;
    int sa_flags;
};

typedef struct {
    void *ss_sp;
    size_t ss_size;
    int ss_flags;
} stack_t;

/* The start of the interrupted state. The float registers follow. */
typedef struct {
    struct {
#ifdef __aarch64__
        unsigned long __far;
        unsigned __esr, __exception;
#else
        unsigned short __trapno, __cpu;
        unsigned __err;
        unsigned long __faultvaddr;
#endif
    } __es;
    struct {
#ifdef __aarch64__
        unsigned long __x[29], __fp, __lr, __sp, __pc;
#else
        unsigned long __rax, __rbx, __rcx, __rdx, __rdi, __rsi, __rbp, __rsp;
        unsigned long __r8, __r9, __r10, __r11, __r12, __r13, __r14, __r15, __rip;
#endif
    } __ss;
} *mcontext_t;

typedef struct ucontext_t {
    int uc_onstack;
    sigset_t uc_sigmask;
    stack_t uc_stack;
    struct ucontext_t *uc_link;
    size_t uc_mcsize;
    mcontext_t uc_mcontext;
} ucontext_t;
