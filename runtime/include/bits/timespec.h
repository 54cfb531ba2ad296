/* The time types that <time.h> shares with the POSIX headers. */
#pragma once

/* A program that asks for ISO C and no more keeps the names that it is likely to use, such as timer_t. */
#if defined __STRICT_ANSI__ && !defined _POSIX_C_SOURCE && !defined _XOPEN_SOURCE && !defined _GNU_SOURCE && \
    !defined _DEFAULT_SOURCE && !defined _BSD_SOURCE && !defined _REENTRANT
#define __ONLY_ISO_C
#endif

#ifdef __wasm__
typedef long long time_t, clock_t;
#else
typedef long time_t, clock_t;
#endif
typedef int clockid_t;
#if defined __linux__ && !defined __ONLY_ISO_C
typedef void *timer_t;
#endif

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};
