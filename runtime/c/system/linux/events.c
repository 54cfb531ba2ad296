/* The descriptors through which Linux tells of events: epoll, timers, signals and changes to files. */
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

#include "system/unix/kernel.h"

int epoll_create(int expected_count) {
    return expected_count > 0 ? epoll_create1(0) : fail(EINVAL);
}

int epoll_create1(int flags) {
    return POSIX(epoll_create1, flags);
}

int epoll_ctl(int set, int change, int fd, struct epoll_event *event) {
    return POSIX(epoll_ctl, set, change, fd, event);
}

int epoll_wait(int set, struct epoll_event *events, int count, int milliseconds) {
    return epoll_pwait(set, events, count, milliseconds, NULL);
}

int epoll_pwait(int set, struct epoll_event *events, int count, int milliseconds, const sigset_t *mask) {
    return WAITING(epoll_pwait, set, events, count, milliseconds, mask, KERNEL_SIGSET_SIZE);
}

int timerfd_create(clockid_t clock, int flags) {
    return POSIX(timerfd_create, clock, flags);
}

int timerfd_settime(int fd, int flags, const struct itimerspec *setting, struct itimerspec *earlier) {
    return POSIX(timerfd_settime, fd, flags, setting, earlier);
}

int timerfd_gettime(int fd, struct itimerspec *setting) {
    return POSIX(timerfd_gettime, fd, setting);
}

int signalfd(int fd, const sigset_t *signals, int flags) {
    return POSIX(signalfd4, fd, signals, KERNEL_SIGSET_SIZE, flags);
}

int inotify_init(void) {
    return inotify_init1(0);
}

int inotify_init1(int flags) {
    return POSIX(inotify_init1, flags);
}

int inotify_add_watch(int fd, const char *path, uint32_t events) {
    return POSIX(inotify_add_watch, fd, path, events);
}

int inotify_rm_watch(int fd, int watch) {
    return POSIX(inotify_rm_watch, fd, watch);
}
