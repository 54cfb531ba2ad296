/* Clocks, sleeping and timers. */
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "system/unix/kernel.h"

enum { MICROS_PER_SECOND = 1000000, NANOS_PER_MICRO = 1000 };

int clock_getres(clockid_t clock, struct timespec *resolution) {
    return POSIX(clock_getres, clock, resolution);
}

time_t time(time_t *result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (result)
        *result = now.tv_sec;
    return now.tv_sec;
}

int timespec_get(struct timespec *now, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

int gettimeofday(struct timeval *result, void *zone) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (result)
        *result = (struct timeval){now.tv_sec, now.tv_nsec / NANOS_PER_MICRO};
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

clock_t clock(void) {
    struct timespec used;
    if (KERNEL(clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &used) < 0)
        return -1;
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / NANOS_PER_MICRO;
}

clock_t times(struct tms *used) {
    return POSIX(times, used);
}

int nanosleep(const struct timespec *duration, struct timespec *left) {
    return WAITING(nanosleep, duration, left);
}

unsigned sleep(unsigned seconds) {
    struct timespec left = {seconds, 0};
    return nanosleep(&left, &left) == 0 ? 0 : left.tv_sec;
}

int usleep(useconds_t micros) {
    struct timespec duration = {micros / MICROS_PER_SECOND, micros % MICROS_PER_SECOND * NANOS_PER_MICRO};
    return nanosleep(&duration, NULL);
}

int getitimer(int which, struct itimerval *timer) {
    return POSIX(getitimer, which, timer);
}

int setitimer(int which, const struct itimerval *timer, struct itimerval *old) {
    return POSIX(setitimer, which, timer, old);
}

unsigned alarm(unsigned seconds) {
    struct itimerval timer = {.it_value = {seconds, 0}}, old;
    setitimer(ITIMER_REAL, &timer, &old);
    /* The nearest second, but never zero while an alarm was pending. */
    struct timeval left = old.it_value;
    return left.tv_sec + (left.tv_sec ? left.tv_usec >= MICROS_PER_SECOND / 2 : left.tv_usec > 0);
}
