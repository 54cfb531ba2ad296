/* Waiting for descriptors. The kernel counts a timeout down in place, so it gets a copy of a constant one. */
#include <poll.h>
#include <sys/select.h>
#include <unistd.h>

#include "system/unix/kernel.h"

static struct timespec *copy_timeout(const struct timespec *timeout, struct timespec *copy) {
    if (!timeout)
        return NULL;
    *copy = *timeout;
    return copy;
}

int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask) {
    struct timespec copy;
    return WAITING(ppoll, fds, count, copy_timeout(timeout, &copy), mask, KERNEL_SIGSET_SIZE);
}

int poll(struct pollfd *fds, nfds_t count, int milliseconds) {
    struct timespec timeout = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    return ppoll(fds, count, milliseconds < 0 ? NULL : &timeout, NULL);
}

int pause(void) {
    return ppoll(NULL, 0, NULL, NULL);
}

int select(int count, fd_set *readable, fd_set *writable, fd_set *urgent, struct timeval *timeout) {
    if (!timeout)
        return pselect(count, readable, writable, urgent, NULL, NULL);
    struct timespec left = {timeout->tv_sec + timeout->tv_usec / 1000000, timeout->tv_usec % 1000000 * 1000};
    int ready = WAITING(pselect6, count, readable, writable, urgent, &left, NULL);
    *timeout = (struct timeval){left.tv_sec, left.tv_nsec / 1000};
    return ready;
}

int pselect(int count, fd_set *readable, fd_set *writable, fd_set *urgent, const struct timespec *timeout,
            const sigset_t *mask) {
    struct timespec copy;
    struct {
        const sigset_t *mask;
        size_t size;
    } sized_mask = {mask, KERNEL_SIGSET_SIZE};
    return WAITING(pselect6, count, readable, writable, urgent, copy_timeout(timeout, &copy), &sized_mask);
}
