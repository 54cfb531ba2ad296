/* memory.atomic.wait. An instance has one thread, so nothing can wake it. */
#include <errno.h>
#include <time.h>

#include "wasm/module.h"

enum { WAIT_NOT_EQUAL = 1, WAIT_TIMED_OUT = 2, WAIT_NANOSECONDS_PER_SECOND = 1000000000 };

uint32_t __wasm_memory_wait(uint32_t is_expected, int64_t nanoseconds) {
    if (!is_expected)
        return WAIT_NOT_EQUAL;
    do {
        int64_t span = nanoseconds < 0 ? INT64_MAX : nanoseconds;
        struct timespec left = {span / WAIT_NANOSECONDS_PER_SECOND, span % WAIT_NANOSECONDS_PER_SECOND};
        while (nanosleep(&left, &left) != 0 && errno == EINTR)
            continue;
    } while (nanoseconds < 0);
    return WAIT_TIMED_OUT;
}
