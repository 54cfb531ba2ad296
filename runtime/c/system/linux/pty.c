/* Pseudo-terminals. A program drives the master, and the terminal that another sees is a file in /dev/pts. */
#include <fcntl.h>
#include <limits.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int posix_openpt(int flags) {
    return POSIX(openat, AT_FDCWD, "/dev/ptmx", flags);
}

static int control_master(int master, unsigned long request, int *number) {
    long answer = KERNEL(ioctl, master, request, number);
    return __posix_result(answer == -ENOTTY ? -EINVAL : answer);
}

/* The kernel has given the terminal its owner already. */
int grantpt(int master) {
    return control_master(master, TIOCGPTN, &(int){0});
}

int unlockpt(int master) {
    return control_master(master, TIOCSPTLCK, &(int){0});
}

int ptsname_r(int master, char *buffer, size_t size) {
    unsigned number;
    if (POSIX(ioctl, master, TIOCGPTN, &number) < 0)
        return errno;
    return (size_t)snprintf(buffer, size, "/dev/pts/%u", number) < size ? 0 : (errno = ERANGE);
}

char *ptsname(int master) {
    static char name[TTY_NAME_MAX];
    return ptsname_r(master, name, sizeof name) ? NULL : name;
}

int openpty(int *master, int *terminal, char *name, const struct termios *modes, const struct winsize *size) {
    char path[TTY_NAME_MAX];
    if ((*master = posix_openpt(O_RDWR | O_NOCTTY)) < 0)
        return -1;
    if (unlockpt(*master) < 0 || ptsname_r(*master, path, sizeof path) ||
        (*terminal = POSIX(openat, AT_FDCWD, path, O_RDWR | O_NOCTTY)) < 0) {
        KERNEL(close, *master);
        return -1;
    }
    if (name)
        strcpy(name, path);
    if (modes)
        tcsetattr(*terminal, TCSAFLUSH, modes);
    if (size)
        ioctl(*terminal, TIOCSWINSZ, size);
    return 0;
}

int login_tty(int terminal) {
    setsid();
    if (POSIX(ioctl, terminal, TIOCSCTTY, 0) < 0)
        return -1;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(terminal, fd);
    if (terminal > STDERR_FILENO)
        KERNEL(close, terminal);
    return 0;
}

pid_t forkpty(int *result, char *name, const struct termios *modes, const struct winsize *size) {
    int master, terminal;
    if (openpty(&master, &terminal, name, modes, size) < 0)
        return -1;
    pid_t child = fork();
    if (child <= 0)
        KERNEL(close, master);
    else
        *result = master;
    if (child)
        KERNEL(close, terminal);
    else if (login_tty(terminal) < 0)
        _exit(EXIT_FAILURE);
    return child;
}
