/* Clocks, and the conversion between WASI's nanoseconds and the host's times. */
#include "wasi/wasi.h"

/* WASI's times are unsigned, so earlier and later ones are clamped. */
uint64_t __guest_time(struct timespec time) {
    if (time.tv_sec < 0)
        return 0;
    if ((uint64_t)time.tv_sec >= UINT64_MAX / NANOSECONDS_PER_SECOND)
        return UINT64_MAX;
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

struct timespec __host_time(uint64_t nanoseconds) {
    return (struct timespec){.tv_sec = (time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                             .tv_nsec = (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
}

static wasi_error ask_clock(int (*ask)(clockid_t, struct timespec *), uint32_t clock, uint64_t *answer) {
    static const clockid_t host_clocks[] = {
        [WASI_CLOCK_REAL] = CLOCK_REALTIME,
        [WASI_CLOCK_MONOTONIC] = CLOCK_MONOTONIC,
        [WASI_CLOCK_PROCESS] = CLOCK_PROCESS_CPUTIME_ID,
        [WASI_CLOCK_THREAD] = CLOCK_THREAD_CPUTIME_ID,
    };
    if (clock > WASI_CLOCK_THREAD)
        return WASI_EINVAL;
    struct timespec time;
    TRY(__host_outcome(ask(host_clocks[clock], &time)));
    *answer = __guest_time(time);
    return WASI_OK;
}

wasi_error __read_clock(uint32_t clock, uint64_t *now) {
    return ask_clock(clock_gettime, clock, now);
}

wasi_error __wasi_clock_time_get(uint32_t clock, uint64_t precision, uint32_t time_address) {
    (void)precision;
    return __read_clock(clock, GUEST(uint64_t, time_address));
}

wasi_error __wasi_clock_res_get(uint32_t clock, uint32_t resolution_address) {
    return ask_clock(clock_getres, clock, GUEST(uint64_t, resolution_address));
}
