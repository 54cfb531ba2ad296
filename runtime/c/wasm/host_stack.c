/* Runs a library's imports on the stack of whoever called the module.
 *
 * Engines such as V8 and the JVM compare the stack pointer with their thread's bounds, and collectors scan the
 * thread's stack, so an import that calls back into one must be there.
 */
#include <errno.h>
#include <unistd.h>

#include "system/system.h"
#include "wasm/activation.h"
#include "wasm/stacks.h"

#define SMALLEST_PAGE ((uintptr_t)4 << 10)
/* For what the innermost import does by itself. */
#define SPARE_BYTES ((uintptr_t)32 << 10)
#define LARGEST_ROUND ((uintptr_t)4 << 20)

struct errand {
    void (*function)(void *);
    void *argument;
};

/* A part of the host's stack that is known to exist. */
static _Thread_local uintptr_t known_low, known_high;

/* The kernel reads a path, and says so if it cannot. That finds the end of any stack that has a guard page, a
   coroutine's too, and without a fault. */
static bool is_readable(uintptr_t address) {
    int earlier_error = errno;
    bool has_faulted = access((const char *)address, F_OK) != 0 && errno == EFAULT;
    errno = earlier_error;
    return !has_faulted;
}

static bool has_room(uintptr_t top, uintptr_t bytes) {
    if (top < known_low || top > known_high)
        known_low = known_high = top;
    for (; top - known_low < bytes; known_low -= SMALLEST_PAGE)
        if (!is_readable(known_low - SMALLEST_PAGE))
            return false;
    return true;
}

/* Only the module can make the rounds endless. The next may well take as much as the last one did. */
void __wasm_need_host_stack(void) {
    const struct activation *call = __wasm_innermost;
    if (!call->outer)
        return;
    uintptr_t top = (uintptr_t)call->host_stack, last_round = (uintptr_t)call->outer->host_stack - top;
    /* If the host has changed stacks, the distance means nothing. */
    if (last_round > LARGEST_ROUND || !has_room((uintptr_t)call->outer->host_stack, last_round))
        last_round = 0;
    if (!has_room(top, 2 * last_round + SPARE_BYTES))
        bootlift_raise(BOOTLIFT_TRAP_STACK_EXHAUSTED);
}

static __attribute__((noinline)) void arrive_at_host(void *argument) {
    const struct errand *errand = argument;
    struct activation *call = __wasm_innermost;
    call->module_stack = STACK_LEFT_BEHIND();
    errand->function(errand->argument);
    call->module_stack = NULL;
}

void __wasm_call_host(void (*function)(void *), void *argument) {
    __call_on_stack(__wasm_innermost->host_stack, arrive_at_host, &(struct errand){function, argument});
}
