/* Sizes of integer types (C17 7.10) and the limits of POSIX. */
#pragma once
#include <bits/integer_limits.h>

#define SSIZE_MAX LONG_MAX
#define NAME_MAX 255
#define IOV_MAX 1024
#define LINE_MAX 2048
#define PTHREAD_KEYS_MAX 128
#define PTHREAD_DESTRUCTOR_ITERATIONS 4

#ifdef __APPLE__
#define PATH_MAX 1024
#define PIPE_BUF 512
#define HOST_NAME_MAX 255
#define NGROUPS_MAX 16
#ifdef __aarch64__
#define PTHREAD_STACK_MIN 16384
#else
#define PTHREAD_STACK_MIN 8192
#endif
#else
#define PATH_MAX 4096
#define PIPE_BUF 4096
#define HOST_NAME_MAX 64
#define NGROUPS_MAX 65536
#if !defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE || defined _GNU_SOURCE || \
    defined _DEFAULT_SOURCE || defined _POSIX_SOURCE
#define MAX_CANON 255
#define MAX_INPUT 255
#endif
#define LOGIN_NAME_MAX 256
#define TTY_NAME_MAX 32
#define RTSIG_MAX 32
#define MQ_PRIO_MAX 32768
#define DELAYTIMER_MAX INT_MAX
#define RE_DUP_MAX 0x7fff
#define CHARCLASS_NAME_MAX 2048
#define COLL_WEIGHTS_MAX 255
#ifdef __aarch64__
#define PTHREAD_STACK_MIN 131072
#else
#define PTHREAD_STACK_MIN 16384
#endif
#endif
#define SEM_VALUE_MAX INT_MAX
#include <bits/posix_limits.h>
