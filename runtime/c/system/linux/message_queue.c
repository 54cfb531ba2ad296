/* Message queues. The kernel takes a name without its slash. */
#include <mqueue.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "system/linux/notify.h"
#include "system/unix/kernel.h"

/* In place of starting a thread, the kernel writes a cookie to a netlink socket, with the reason in its last
   byte. */
enum { COOKIE_SIZE = 32, MESSAGE_ARRIVED = 1 };

struct watch {
    int socket;
    struct sigevent event;
};

mqd_t mq_open(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    struct mq_attr *attributes = flags & O_CREAT ? va_arg(rest, struct mq_attr *) : NULL;
    va_end(rest);
    return *name == '/' ? POSIX(mq_open, name + 1, flags, mode, attributes) : fail(EINVAL);
}

int mq_close(mqd_t queue) {
    return POSIX(close, queue);
}

int mq_unlink(const char *name) {
    long answer = *name == '/' ? KERNEL(mq_unlink, name + 1) : -EINVAL;
    return __posix_result(answer == -EPERM ? -EACCES : answer);
}

int mq_setattr(mqd_t queue, const struct mq_attr *attributes, struct mq_attr *old) {
    return POSIX(mq_getsetattr, queue, attributes, old);
}

int mq_getattr(mqd_t queue, struct mq_attr *attributes) {
    return mq_setattr(queue, NULL, attributes);
}

int mq_timedsend(mqd_t queue, const char *message, size_t size, unsigned priority,
                 const struct timespec *deadline) {
    return WAITING(mq_timedsend, queue, message, size, priority, deadline);
}

int mq_send(mqd_t queue, const char *message, size_t size, unsigned priority) {
    return mq_timedsend(queue, message, size, priority, NULL);
}

ssize_t mq_timedreceive(mqd_t queue, char *message, size_t size, unsigned *priority,
                        const struct timespec *deadline) {
    return WAITING(mq_timedreceive, queue, message, size, priority, deadline);
}

ssize_t mq_receive(mqd_t queue, char *message, size_t size, unsigned *priority) {
    return mq_timedreceive(queue, message, size, priority, NULL);
}

static void *await_cookie(void *argument) {
    struct watch watch = *(struct watch *)argument;
    free(argument);
    char cookie[COOKIE_SIZE] = {0};
    while (KERNEL(read, watch.socket, cookie, sizeof cookie) == -EINTR) {}
    KERNEL(close, watch.socket);
    if (cookie[COOKIE_SIZE - 1] == MESSAGE_ARRIVED)
        __call_notified(&watch.event);
    return NULL;
}

/* Answers as KERNEL does. */
static long start_watch(mqd_t queue, struct watch *watch) {
    char cookie[COOKIE_SIZE] = {0};
    struct sigevent request = {.sigev_notify = SIGEV_THREAD, .sigev_signo = watch->socket};
    request.sigev_value.sival_ptr = cookie;
    long answer = KERNEL(mq_notify, queue, &request);
    if (answer < 0)
        return answer;
    int error = __start_helper(&(pthread_t){0}, watch->event.sigev_notify_attributes, 0, await_cookie, watch);
    if (error)
        KERNEL(mq_notify, queue, NULL);
    return -error;
}

int mq_notify(mqd_t queue, const struct sigevent *event) {
    if (!event || event->sigev_notify != SIGEV_THREAD)
        return POSIX(mq_notify, queue, event);
    struct watch *watch = malloc(sizeof *watch);
    if (!watch)
        return -1;
    *watch = (struct watch){KERNEL(socket, AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, 0), *event};
    long answer = watch->socket < 0 ? watch->socket : start_watch(queue, watch);
    if (answer < 0) {
        KERNEL(close, watch->socket);
        free(watch);
    }
    return __posix_result(answer);
}
