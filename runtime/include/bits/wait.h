/* What <stdlib.h> shares with <sys/wait.h>, for reading the result of system. */
#pragma once

#define WNOHANG 1
#define WUNTRACED 2

#ifdef __APPLE__
#define __CONTINUED_STATUS 0x137f
#else
#define __CONTINUED_STATUS 0xffff
#endif

#ifndef WEXITSTATUS
#define WEXITSTATUS(status) (((status) >> 8) & 0xff)
#define WTERMSIG(status) ((status) & 0x7f)
#define WSTOPSIG(status) WEXITSTATUS(status)
#define WIFEXITED(status) (WTERMSIG(status) == 0)
#define WIFSIGNALED(status) (WTERMSIG(status) - 1U < 0x7e)
#define WIFSTOPPED(status) (((status) & 0xff) == 0x7f && !WIFCONTINUED(status))
#endif
#define WIFCONTINUED(status) ((status) == __CONTINUED_STATUS)
