/* `launch FAULT PROGRAM ARG...` runs a program that meets one fault. None needs privileges, or reaches any process
   but that one. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, MAX_FILE_BYTES = 16, LAUNCH_FAILED = 99 };

static void check(int failed, const char *step) {
    if (!failed) return;
    perror(step);
    exit(LAUNCH_FAILED);
}

/* Every write fails, but those to the standard streams. */
static void fill_disk(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_writev, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, STDERR_FILENO, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSPC),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    check(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), "seccomp");
}

static void limit_files(void) {
    check(setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_FILE_BYTES, MAX_FILE_BYTES}), "setrlimit");
}

/* Returns in a child, which is killed once it has written the first bytes of a file. */
static void kill_in_mid_write(void) {
    pid_t child = fork();
    check(child < 0, "fork");
    if (child == 0) {
        limit_files();
        check(ptrace(PTRACE_TRACEME, 0, 0, 0) != 0, "ptrace");
        return;
    }
    int status;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        long signal = WSTOPSIG(status);
        if (signal == SIGXFSZ) kill(child, SIGKILL);
        else ptrace(PTRACE_CONT, child, 0, signal == SIGTRAP ? 0 : signal);
    }
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/* Permissions do not hold for root. */
static void become_plain_user(void) {
    if (geteuid() == 0) check(setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY), "setuid");
}

static void break_pipe(int stream) {
    int ends[2];
    check(pipe(ends) || close(ends[0]) || dup2(ends[1], stream) < 0, "pipe");
}

int main(int argc, char **argv) {
    check(argc < 3, "usage");
    /* A plain user may be unable to reach it by its path. */
    int program = open(argv[2], O_RDONLY | O_CLOEXEC);
    check(program < 0, argv[2]);
    const char *fault = argv[1];
    if (!strcmp(fault, "full-disk")) fill_disk();
    else if (!strcmp(fault, "size-limit")) limit_files();
    else if (!strcmp(fault, "kill")) kill_in_mid_write();
    else if (!strcmp(fault, "plain-user")) become_plain_user();
    else if (!strcmp(fault, "closed-stdout")) break_pipe(STDOUT_FILENO);
    else if (!strcmp(fault, "closed-stderr")) break_pipe(STDERR_FILENO);
    else check(1, fault);
    check(fexecve(program, argv + 2, environ), "fexecve");
}
