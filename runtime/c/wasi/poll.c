/* poll_oneoff: sleeps until the first timer is due or the first descriptor is ready.
 *
 * A subscription that cannot be served fires at once, with the error in its event.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wasi/embedded.h"

enum { NANOSECONDS_PER_MILLISECOND = 1000000 };

#define NEVER UINT64_MAX

/* One subscription, copied out of the guest's memory, where the events may overwrite it. */
struct wait {
    uint64_t userdata;
    uint8_t type;
    wasi_error error;
    /* A timer's end on the monotonic clock. */
    uint64_t deadline;
    /* A descriptor's place in the host's request. */
    struct pollfd *request;
};

struct waits {
    struct wait *all;
    uint32_t count;
    struct pollfd *requests;
    uint32_t request_count;
    uint64_t first_deadline;
};

static uint64_t monotonic_now(void) {
    uint64_t now = 0;
    __read_clock(WASI_CLOCK_MONOTONIC, &now);
    return now;
}

static wasi_error set_timer(struct wait *wait, const struct wasi_subscription *timer, uint64_t start) {
    uint32_t clock = timer->clock_or_descriptor;
    uint64_t delay = timer->timeout;
    /* Processor time stands still while the program sleeps. */
    if (clock != WASI_CLOCK_REAL && clock != WASI_CLOCK_MONOTONIC)
        return WASI_EINVAL;
    if (timer->flags & WASI_TIMEOUT_ABSOLUTE) {
        uint64_t now;
        TRY(__read_clock(clock, &now));
        delay = delay > now ? delay - now : 0;
        /* Read after `now`, so that the timer is never early. */
        start = monotonic_now();
    }
    wait->deadline = delay < NEVER - start ? start + delay : NEVER;
    return WASI_OK;
}

static wasi_error watch_descriptor(struct waits *waits, struct wait *wait, uint32_t number) {
    uint64_t to_move = wait->type == WASI_EVENT_READ ? WASI_RIGHT_READ : WASI_RIGHT_WRITE;
    struct descriptor *descriptor;
    TRY(__use_descriptor(number, WASI_RIGHT_POLL | to_move, &descriptor));
    if (descriptor->preopen_name)
        return WASI_EBADF;
    if (is_embedded(descriptor)) {
        /* Like any regular file, it is always ready. */
        wait->deadline = 0;
        return WASI_OK;
    }
    wait->request = &waits->requests[waits->request_count++];
    *wait->request = (struct pollfd){descriptor->host, wait->type == WASI_EVENT_READ ? POLLIN : POLLOUT, 0};
    return WASI_OK;
}

static void subscribe(struct waits *waits, const struct wasi_subscription *subscriptions) {
    uint64_t start = monotonic_now();
    for (uint32_t i = 0; i < waits->count; i++) {
        struct wait *wait = &waits->all[i];
        *wait = (struct wait){subscriptions[i].userdata, subscriptions[i].type, WASI_OK, NEVER, NULL};
        if (wait->type == WASI_EVENT_CLOCK)
            wait->error = set_timer(wait, &subscriptions[i], start);
        else if (wait->type == WASI_EVENT_READ || wait->type == WASI_EVENT_WRITE)
            wait->error = watch_descriptor(waits, wait, subscriptions[i].clock_or_descriptor);
        else
            wait->error = WASI_EINVAL;
        if (wait->error != WASI_OK)
            wait->deadline = start;
        if (wait->deadline < waits->first_deadline)
            waits->first_deadline = wait->deadline;
    }
}

/* May return early; the caller looks at what has fired and calls again. */
static wasi_error sleep_once(struct waits *waits) {
    uint64_t now = monotonic_now();
    uint64_t delay = waits->first_deadline > now ? waits->first_deadline - now : 0;
    int result = 0;
    if (waits->request_count > 0) {
        uint64_t timeout = delay / NANOSECONDS_PER_MILLISECOND + (delay % NANOSECONDS_PER_MILLISECOND != 0);
        result = poll(waits->requests, waits->request_count, timeout < INT_MAX ? (int)timeout : INT_MAX);
    } else if (delay > 0) {
        struct timespec duration = __host_time(delay);
        result = nanosleep(&duration, NULL);
    }
    return result < 0 && errno != EINTR ? __host_error() : WASI_OK;
}

static void describe_readiness(struct wasi_event *event, const struct pollfd *request) {
    if (request->revents & POLLNVAL) {
        event->error = WASI_EBADF;
        return;
    }
    if (request->revents & (POLLHUP | POLLERR))
        event->flags = WASI_EVENT_HANGUP;
    /* Only a regular file says how much is left to read. Of anything else, one byte can be moved. */
    struct stat file;
    event->bytes = request->revents & (POLLIN | POLLOUT) ? 1 : 0;
    if (event->type == WASI_EVENT_READ && fstat(request->fd, &file) == 0 && S_ISREG(file.st_mode)) {
        off_t position = lseek(request->fd, 0, SEEK_CUR);
        event->bytes = position >= 0 && position < file.st_size ? (uint64_t)(file.st_size - position) : 0;
    }
}

static uint32_t report_fired(const struct waits *waits, struct wasi_event *events) {
    uint64_t now = monotonic_now();
    uint32_t fired = 0;
    for (const struct wait *wait = waits->all; wait < waits->all + waits->count; wait++) {
        if (wait->request ? wait->request->revents == 0 : wait->deadline > now)
            continue;
        struct wasi_event *event = &events[fired++];
        memset(event, 0, sizeof *event);
        event->userdata = wait->userdata;
        event->type = wait->type;
        event->error = (uint16_t)wait->error;
        if (wait->request)
            describe_readiness(event, wait->request);
    }
    return fired;
}

wasi_error __wasi_poll_oneoff(uint32_t list_address, uint32_t events_address, uint32_t count,
                              uint32_t fired_address) {
    struct wasi_subscription *subscriptions = GUEST_ARRAY(struct wasi_subscription, list_address, count);
    struct wasi_event *events = GUEST_ARRAY(struct wasi_event, events_address, count);
    uint32_t *fired_count = GUEST(uint32_t, fired_address);
    if (count == 0)
        return WASI_EINVAL;
    __wasm_need_stack();
    struct wait *all = malloc(count * (sizeof(struct wait) + sizeof(struct pollfd)));
    if (!all)
        return WASI_ENOMEM;
    struct waits waits = {all, count, (struct pollfd *)(all + count), 0, NEVER};
    subscribe(&waits, subscriptions);

    wasi_error error = WASI_OK;
    uint32_t fired = 0;
    while (fired == 0 && (error = sleep_once(&waits)) == WASI_OK)
        fired = report_fired(&waits, events);
    free(all);
    *fired_count = fired;
    return error;
}
