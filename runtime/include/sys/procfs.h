/* The notes of a core file. */
#pragma once
#include <sys/time.h>
#include <sys/types.h>
#include <sys/user.h>

#define ELF_NGREG (sizeof(struct user_regs_struct) / sizeof(elf_greg_t))
#define ELF_PRARGSZ 80

typedef unsigned long long elf_greg_t;
typedef elf_greg_t elf_gregset_t[ELF_NGREG], prgregset_t[ELF_NGREG];
#ifdef __x86_64__
typedef struct user_fpregs_struct elf_fpregset_t, prfpregset_t;
#else
typedef struct user_fpsimd_struct elf_fpregset_t, prfpregset_t;
#endif
typedef pid_t lwpid_t;

struct elf_siginfo {
    int si_signo, si_code, si_errno;
};

typedef struct elf_prstatus {
    struct elf_siginfo pr_info;
    short pr_cursig;
    unsigned long pr_sigpend, pr_sighold;
    pid_t pr_pid, pr_ppid, pr_pgrp, pr_sid;
    struct timeval pr_utime, pr_stime, pr_cutime, pr_cstime;
    elf_gregset_t pr_reg;
    int pr_fpvalid;
} prstatus_t;

typedef struct elf_prpsinfo {
    char pr_state, pr_sname, pr_zomb, pr_nice;
    unsigned long pr_flag;
    unsigned pr_uid, pr_gid;
    int pr_pid, pr_ppid, pr_pgrp, pr_sid;
    char pr_fname[16], pr_psargs[ELF_PRARGSZ];
} prpsinfo_t;
