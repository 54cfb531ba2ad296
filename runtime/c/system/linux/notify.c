/* Notifications by signal and by thread. */
#include <stdlib.h>
#include <unistd.h>

#include "system/linux/notify.h"
#include "system/unix/thread.h"

int __start_helper(pthread_t *thread, const pthread_attr_t *attributes, unsigned long also_blocked,
                   void *(*function)(void *), void *argument) {
    pthread_attr_t detached = attributes ? *attributes : default_attributes;
    detached.__detach_state = PTHREAD_CREATE_DETACHED;
    __prepare_for_threads();
    unsigned long before = change_blocked_signals(SIG_BLOCK, ~LIBRARY_SIGNALS | also_blocked);
    int error = pthread_create(thread, &detached, function, argument);
    set_blocked_signals(before);
    return error;
}

void __call_notified(const struct sigevent *event) {
    set_blocked_signals(~LIBRARY_SIGNALS);
    event->sigev_notify_function(event->sigev_value);
}

static void *run_notified(void *copy) {
    struct sigevent event = *(struct sigevent *)copy;
    free(copy);
    __call_notified(&event);
    return NULL;
}

static void notify_by_thread(const struct sigevent *event) {
    struct sigevent *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    *copy = *event;
    if (__start_helper(&(pthread_t){0}, event->sigev_notify_attributes, 0, run_notified, copy))
        free(copy);
}

void __notify(const struct sigevent *event) {
    if (event->sigev_notify == SIGEV_THREAD)
        notify_by_thread(event);
    if (event->sigev_notify == SIGEV_SIGNAL && event->sigev_signo) {
        siginfo_t info = __queued_signal(event->sigev_signo, event->sigev_value);
        info.si_code = SI_ASYNCIO;
        KERNEL(rt_sigqueueinfo, info.si_pid, info.si_signo, &info);
    }
}
