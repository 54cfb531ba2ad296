/* Clocks, and waiting for a time or for descriptors. */
#include <fcntl.h>
#include <poll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#include "system/unix/kernel.h"

enum { NANOS_PER_SECOND = 1000000000, MILLIS_PER_SECOND = 1000, MICROS_PER_MILLI = 1000 };

int clock_gettime(clockid_t clock, struct timespec *now) {
    return POSIX(clock_gettime, clock, now);
}

/* libSystem has none. */
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    struct timespec now;
    if (KERNEL(clock_gettime, clock, &now) < 0 || (unsigned long)time->tv_nsec >= NANOS_PER_SECOND)
        return EINVAL;
    if (!(flags & TIMER_ABSTIME))
        return -KERNEL(nanosleep, time, left);
    int borrow = time->tv_nsec < now.tv_nsec;
    struct timespec rest = {time->tv_sec - now.tv_sec - borrow,
                            time->tv_nsec - now.tv_nsec + borrow * NANOS_PER_SECOND};
    return rest.tv_sec < 0 ? 0 : -KERNEL(nanosleep, &rest, NULL);
}

int pause(void) {
    return POSIX(pause);
}

int select(int count, fd_set *readable, fd_set *writable, fd_set *urgent, struct timeval *timeout) {
    return SYSTEM_VARIANT(select, "$1050")(count, readable, writable, urgent, timeout);
}

int pselect(int count, fd_set *readable, fd_set *writable, fd_set *urgent, const struct timespec *timeout,
            const sigset_t *mask) {
    return SYSTEM_VARIANT(pselect, "$1050")(count, readable, writable, urgent, timeout, mask);
}

static int is_open(int fd) {
    return KERNEL(fcntl, fd, F_GETFD) >= 0;
}

/* Whether the kernel refused a descriptor that is open, and select can take them all. */
static int needs_select(const struct pollfd *fds, nfds_t count) {
    int has_device = 0;
    for (const struct pollfd *next = fds; next < fds + count; next++) {
        if (next->fd >= FD_SETSIZE || ((next->revents & POLLNVAL) && !is_open(next->fd)))
            return 0;
        has_device |= next->revents & POLLNVAL;
    }
    return has_device;
}

static int poll_by_select(struct pollfd *fds, nfds_t count, int milliseconds) {
    static const short events[] = {POLLIN, POLLOUT, POLLPRI};
    enum { KINDS = sizeof events / sizeof *events };
    fd_set sets[KINDS] = {0};
    for (const struct pollfd *next = fds; next < fds + count; next++)
        for (int kind = 0; kind < KINDS; kind++)
            if (next->fd >= 0 && (next->events & events[kind]))
                FD_SET(next->fd, &sets[kind]);
    struct timeval timeout = {milliseconds / MILLIS_PER_SECOND,
                              milliseconds % MILLIS_PER_SECOND * MICROS_PER_MILLI};
    if (select(FD_SETSIZE, &sets[0], &sets[1], &sets[2], milliseconds < 0 ? NULL : &timeout) < 0)
        return -1;
    int ready = 0;
    for (struct pollfd *next = fds; next < fds + count; next++) {
        next->revents = 0;
        for (int kind = 0; kind < KINDS; kind++)
            if (next->fd >= 0 && FD_ISSET(next->fd, &sets[kind]))
                next->revents |= next->events & events[kind];
        ready += next->revents != 0;
    }
    return ready;
}

/* The kernel's poll calls terminals and other devices invalid, which its select does not. */
int poll(struct pollfd *fds, nfds_t count, int milliseconds) {
    int ready = POSIX(poll, fds, count, milliseconds);
    return ready > 0 && needs_select(fds, count) ? poll_by_select(fds, count, milliseconds) : ready;
}
