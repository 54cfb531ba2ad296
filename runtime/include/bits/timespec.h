/* The time types that <time.h> shares with the POSIX headers. */
#pragma once

typedef long time_t;
typedef long clock_t;
typedef int clockid_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};
