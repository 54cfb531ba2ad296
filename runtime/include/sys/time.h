/* Times in microseconds, and interval timers. */
#pragma once
#include <sys/select.h>

#define ITIMER_REAL 0
#define ITIMER_VIRTUAL 1
#define ITIMER_PROF 2

struct itimerval {
    struct timeval it_interval, it_value;
};

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *__restrict, void *__restrict);
int getitimer(int, struct itimerval *);
int setitimer(int, const struct itimerval *__restrict, struct itimerval *__restrict);
int utimes(const char *, const struct timeval[2]);
int futimes(int, const struct timeval[2]);
int lutimes(const char *, const struct timeval[2]);
int futimesat(int, const char *, const struct timeval[2]);
#ifdef __linux__
int settimeofday(const struct timeval *, const struct timezone *);
#endif

/* Both parts may have any sign, as long as the microseconds are within one second of their range. */
static __inline void __timeval_set(struct timeval *__time, time_t __seconds, suseconds_t __micros) {
    int __carry = (__micros >= 1000000) - (__micros < 0);
    __time->tv_sec = __seconds + __carry;
    __time->tv_usec = __micros - __carry * 1000000;
}

#define timerisset(time) ((time)->tv_sec || (time)->tv_usec)
#define timerclear(time) __timeval_set(time, 0, 0)
#define timeradd(a, b, sum) __timeval_set(sum, (a)->tv_sec + (b)->tv_sec, (a)->tv_usec + (b)->tv_usec)
#define timersub(a, b, rest) __timeval_set(rest, (a)->tv_sec - (b)->tv_sec, (a)->tv_usec - (b)->tv_usec)
#define timercmp(a, b, op) \
    ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec op (b)->tv_usec : (a)->tv_sec op (b)->tv_sec)
#ifdef _GNU_SOURCE
#define TIMEVAL_TO_TIMESPEC(from, to) ((to)->tv_sec = (from)->tv_sec, (to)->tv_nsec = (from)->tv_usec * 1000)
#define TIMESPEC_TO_TIMEVAL(to, from) ((to)->tv_sec = (from)->tv_sec, (to)->tv_usec = (from)->tv_nsec / 1000)
#endif
