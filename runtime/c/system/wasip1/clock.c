/* Clocks, and waiting for them and for descriptors. */
#include <poll.h>
#include <unistd.h>

#include "system/wasip1/files.h"

enum { NANOS_PER_TICK = 10000000, NANOS_PER_MILLI = 1000000 };

/* Not every engine knows the processor time, but the monotonic clock of those starts with the program. */
static int engine_clock(clockid_t clock) {
    uint64_t resolution;
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
        return WASI_CLOCK_REAL;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
        return WASI(clock_res_get, WASI_CLOCK_PROCESS, &resolution) ? WASI_CLOCK_MONOTONIC
                                                                    : WASI_CLOCK_PROCESS;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
        return WASI_CLOCK_MONOTONIC;
    default:
        return -EINVAL;
    }
}

static int read_clock(clockid_t clock, uint64_t *now) {
    int engines = engine_clock(clock);
    return engines < 0 ? engines : WASI(clock_time_get, engines, 1, now);
}

int __wasi_clock_gettime(clockid_t clock, struct timespec *now) {
    uint64_t time;
    int answer = read_clock(clock, &time);
    if (!answer)
        *now = from_nanoseconds(time);
    return answer;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    return POSIX(clock_gettime, clock, now);
}

int __wasi_clock_getres(clockid_t clock, struct timespec *resolution) {
    uint64_t time;
    int engines = engine_clock(clock), answer = engines < 0 ? engines : WASI(clock_res_get, engines, &time);
    if (!answer && resolution)
        *resolution = from_nanoseconds(time);
    return answer;
}

clock_t __wasi_times(struct tms *used) {
    uint64_t spent, now;
    int answer = read_clock(CLOCK_PROCESS_CPUTIME_ID, &spent) ?: read_clock(CLOCK_MONOTONIC, &now);
    if (answer)
        return answer;
    *used = (struct tms){.tms_utime = spent / NANOS_PER_TICK};
    return now / NANOS_PER_TICK;
}

static struct wasi_subscription timer(uint64_t duration) {
    return (struct wasi_subscription){
        .type = WASI_EVENT_CLOCK, .clock_or_descriptor = WASI_CLOCK_MONOTONIC, .timeout = duration};
}

/* Engines disagree about deadlines, and some wake early, so this waits for what is left until none is. */
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    uint64_t deadline, now;
    int answer = to_nanoseconds(*time, &deadline) ? read_clock(clock, &now) : -EINVAL;
    if (!answer && !(flags & TIMER_ABSTIME))
        deadline += now;
    while (!answer && now < deadline) {
        struct wasi_subscription wait = timer(deadline - now);
        struct wasi_event event;
        size_t fired;
        answer = WASI(poll_oneoff, &wait, &event, 1, &fired) ?: read_clock(clock, &now);
    }
    return -answer;
}

int __wasi_nanosleep(const struct timespec *duration, struct timespec *left) {
    return -clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left);
}

/* Writes up to two subscriptions for the entry, and says how many. */
static int subscribe(struct wasi_subscription *list, struct pollfd *entry) {
    int engines = __engine_descriptor(entry->fd), count = 0;
    entry->revents = entry->fd >= 0 && engines < 0 ? POLLNVAL : 0;
    if (engines >= 0 && (entry->events & POLLIN))
        list[count++] = (struct wasi_subscription){(uintptr_t)entry, WASI_EVENT_READ, engines};
    if (engines >= 0 && (entry->events & POLLOUT))
        list[count++] = (struct wasi_subscription){(uintptr_t)entry, WASI_EVENT_WRITE, engines};
    return count;
}

static void note(const struct wasi_event *event) {
    if (event->type == WASI_EVENT_CLOCK)
        return;
    struct pollfd *entry = (struct pollfd *)(uintptr_t)event->userdata;
    entry->revents |= event->error ? POLLERR : event->type == WASI_EVENT_READ ? POLLIN : POLLOUT;
    if (event->flags & WASI_EVENT_HANGUP)
        entry->revents |= POLLHUP;
}

int poll(struct pollfd *entries, nfds_t count, int timeout) {
    if (count > MOST_DESCRIPTORS)
        return fail(EINVAL);
    struct wasi_subscription list[2 * count + 1];
    struct wasi_event events[2 * count + 1];
    size_t length = 0, fired;
    for (nfds_t i = 0; i < count; i++) {
        length += subscribe(list + length, &entries[i]);
        if (entries[i].revents)
            timeout = 0;
    }
    if (timeout >= 0)
        list[length++] = timer((uint64_t)timeout * NANOS_PER_MILLI);
    if (POSIX_RESULT(WASI(poll_oneoff, list, events, length, &fired)) < 0)
        return -1;
    for (size_t i = 0; i < fired; i++)
        note(&events[i]);
    int ready = 0;
    for (nfds_t i = 0; i < count; i++)
        ready += entries[i].revents != 0;
    return ready;
}
