/* Signals that are read and waited for as a file. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <bits/sigset.h>
#include <stdint.h>

#define SFD_NONBLOCK 04000
#define SFD_CLOEXEC 02000000

struct signalfd_siginfo {
    uint32_t ssi_signo;
    int32_t ssi_errno, ssi_code;
    uint32_t ssi_pid, ssi_uid;
    int32_t ssi_fd;
    uint32_t ssi_tid, ssi_band, ssi_overrun, ssi_trapno;
    int32_t ssi_status, ssi_int;
    uint64_t ssi_ptr, ssi_utime, ssi_stime, ssi_addr;
    uint16_t ssi_addr_lsb;
    int32_t ssi_syscall;
    uint64_t ssi_call_addr;
    uint32_t ssi_arch, __reserved[7];
};

int signalfd(int, const sigset_t *, int);
