/* Waiting for child processes. */
#pragma once
#include <bits/wait.h>
#include <signal.h>

#define WEXITED 4

#ifdef __APPLE__
#define WSTOPPED 8
#define WCONTINUED 0x10
#define WNOWAIT 0x20
#else
#define WSTOPPED 2
#define WCONTINUED 8
#define WNOWAIT 0x1000000
#define __WNOTHREAD 0x20000000
#define __WALL 0x40000000
#define __WCLONE 0x80000000
#endif

#define WCOREDUMP(status) ((status) & 0x80)
#define WCOREFLAG 0x80
#define W_EXITCODE(code, signal) ((code) << 8 | (signal))
#define W_STOPCODE(signal) W_EXITCODE(signal, 0x7f)
#define WAIT_ANY (-1)
#define WAIT_MYPGRP 0

typedef enum { P_ALL, P_PID, P_PGID } idtype_t;
struct rusage;

pid_t wait(int *);
pid_t waitpid(pid_t, int *, int);
pid_t wait3(int *, int, struct rusage *);
pid_t wait4(pid_t, int *, int, struct rusage *);
int waitid(idtype_t, id_t, siginfo_t *, int);
