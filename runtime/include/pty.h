/* Pseudo-terminals. */
#pragma once
#ifndef __linux__
#error "<pty.h> is only for Linux"
#endif
#include <sys/ioctl.h>
#include <termios.h>

int openpty(int *, int *, char *, const struct termios *, const struct winsize *);
pid_t forkpty(int *, char *, const struct termios *, const struct winsize *);
int login_tty(int);
