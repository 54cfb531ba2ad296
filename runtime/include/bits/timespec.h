/* The time types that <time.h> shares with the POSIX headers. */
#pragma once

#ifdef __wasm__
typedef long long time_t, clock_t;
#else
typedef long time_t, clock_t;
#endif
typedef int clockid_t;
#ifdef __linux__
typedef void *timer_t;
#endif

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};
