/* POSIX timers. A timer_t is the kernel's number, or, if negative, the complement of the address of a timer
   that calls a function. Such a timer has a thread, which the kernel signals, and which starts another for
   each call. */
#include <stdlib.h>
#include <time.h>

#include "system/linux/notify.h"
#include "system/unix/thread.h"

struct calling_timer {
    int number;
    pthread_t server;
    struct sigevent event;
    pthread_attr_t attributes;
};

static const unsigned long timer_signal = 1UL << (TIMER_SIGNAL - 1);

static struct calling_timer *as_calling(timer_t timer) {
    return (intptr_t)timer < 0 ? (struct calling_timer *)~(uintptr_t)timer : NULL;
}

static int number_of(timer_t timer) {
    return as_calling(timer) ? as_calling(timer)->number : (intptr_t)timer;
}

/* The same signal from anything but the timer ends the thread. */
static void *serve(void *argument) {
    struct calling_timer *timer = argument;
    change_blocked_signals(SIG_BLOCK, timer_signal); /* again, in case the creator was cancelled */
    for (siginfo_t info;;) {
        if (KERNEL(rt_sigtimedwait, &timer_signal, &info, NULL, KERNEL_SIGSET_SIZE) < 0)
            continue;
        if (info.si_code != SI_TIMER)
            break;
        __notify(&timer->event);
    }
    free(timer);
    return NULL;
}

static int create_calling(clockid_t clock, const struct sigevent *event, timer_t *result) {
    struct calling_timer *timer = malloc(sizeof *timer);
    if (!timer)
        return -1;
    timer->event = *event;
    timer->attributes = event->sigev_notify_attributes ? *event->sigev_notify_attributes : default_attributes;
    timer->event.sigev_notify_attributes = &timer->attributes;
    int error = __start_helper(&timer->server, NULL, timer_signal, serve, timer);
    if (error) {
        free(timer);
        return fail(error);
    }
    struct sigevent to_server = {.sigev_signo = TIMER_SIGNAL, .sigev_notify = SIGEV_THREAD_ID};
    to_server.sigev_notify_thread_id = thread_id(timer->server);
    if (POSIX(timer_create, clock, &to_server, &timer->number) < 0) {
        pthread_kill(timer->server, TIMER_SIGNAL);
        return -1;
    }
    *result = (timer_t)~(uintptr_t)timer;
    return 0;
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *result) {
    if (event && event->sigev_notify == SIGEV_THREAD)
        return create_calling(clock, event, result);
    int number;
    if (POSIX(timer_create, clock, event, &number) < 0)
        return -1;
    *result = (timer_t)(intptr_t)number;
    return 0;
}

int timer_delete(timer_t timer) {
    if (POSIX(timer_delete, number_of(timer)) < 0)
        return -1;
    if (as_calling(timer))
        pthread_kill(as_calling(timer)->server, TIMER_SIGNAL);
    return 0;
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *times, struct itimerspec *old) {
    return POSIX(timer_settime, number_of(timer), flags, times, old);
}

int timer_gettime(timer_t timer, struct itimerspec *times) {
    return POSIX(timer_gettime, number_of(timer), times);
}

int timer_getoverrun(timer_t timer) {
    return POSIX(timer_getoverrun, number_of(timer));
}
