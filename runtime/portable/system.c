/* What the runtime of a lifted module needs of the machine and the system, by POSIX alone.
 *
 * C cannot change stacks, so lifted code runs on its caller's, whose limit a program raises to the usual size.
 * There are no trap instructions, and no frame records for a backtrace.
 */
#include <errno.h>
#include <sys/resource.h>

#include "wasm/activation.h"

#define MAX_FRAME_BYTES ((size_t)16 << 20)

/* How far below the outermost call a fault still means that the stack is full. */
static uintptr_t stack_reach = STACK_BYTES + MAX_FRAME_BYTES;

/* The function that a tail call is about to enter. */
static bl_u64 bl_bounced;

bool __wasm_prepare_stack(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return true;
    if (limit.rlim_cur != RLIM_INFINITY && limit.rlim_cur > STACK_BYTES) {
        stack_reach = limit.rlim_cur + MAX_FRAME_BYTES;
    } else {
#ifndef BL_LIBRARY
        limit.rlim_cur = limit.rlim_max < STACK_BYTES ? limit.rlim_max : STACK_BYTES;
        /* If this fails, the stack is only smaller. */
        setrlimit(RLIMIT_STACK, &limit);
#endif
    }
    return true;
}

/* To generated code, addresses are integers. */
void __wasm_enter(struct activation *call) {
    void (*adapter)(bl_u64, bl_u64, bl_u64) = (void (*)(bl_u64, bl_u64, bl_u64))call->adapter;
    adapter((bl_u64)call->code, (bl_u64)call->arguments, (bl_u64)call->results);
}

_Noreturn void bootlift_raise(enum bootlift_status trap) {
    if (!__wasm_innermost)
        bootlift_fail(trap);
    bl_bounced = 0;
    __wasm_abandon(trap);
}

void __wasm_catch_fault(int signal_number, uintptr_t address, void *context) {
    (void)context;
    if (signal_number == SIGILL)
        return;
    if (__wasm_memory_reserves(address))
        bootlift_raise(BOOTLIFT_TRAP_MEMORY_BOUNDS);
    /* An import may have called another library's module, whose traps are for its own handler. */
    if (!__wasm_innermost->module_stack && (uintptr_t)__wasm_innermost - address < stack_reach)
        bootlift_raise(BOOTLIFT_TRAP_STACK_EXHAUSTED);
}

void __wasm_write_backtrace(int descriptor) {
    (void)descriptor;
}

/* The caller then walks the path itself. */
int __open_beneath(int dir, const char *path, int flags, int mode) {
    (void)dir, (void)path, (void)flags, (void)mode;
    errno = ENOSYS;
    return -1;
}

const char *__running_target(void) {
#if defined __x86_64__ && defined __linux__
    return "x86_64-linux";
#elif defined __aarch64__ && defined __linux__
    return "aarch64-linux";
#elif defined __x86_64__ && defined __APPLE__
    return "x86_64-macos";
#elif defined __aarch64__ && defined __APPLE__
    return "aarch64-macos";
#else
    return NULL;
#endif
}

static _Noreturn void bl_trap(unsigned number) {
    bootlift_raise(status_of_trap(number));
}

/* Reading it after a call keeps the compiler from making a jump of the call. */
static volatile char bl_frame_keeper;
#define bl_keep_frame() (void)bl_frame_keeper

/* Touches the next `bytes` of the stack, in steps that no guard page fits between. */
static void bl_probe(bl_u64 bytes) {
    /* No compiler may join the steps into one frame, or make a loop of them. */
    static void (*volatile next)(bl_u64) = bl_probe;
    volatile char step[2048];
    step[0] = 0;
    if (bytes > sizeof step)
        next(bytes - sizeof step);
    (void)step[0];
}

/* A library's import shares the module's stack, which must not run out in the host's frames. The next round may well
   take as much as the last one did, unless the host has changed stacks. */
void __wasm_need_host_stack(void) {
    enum { SPARE = 32 << 10, LARGEST_ROUND = 4 << 20 };
    const struct activation *call = __wasm_innermost;
    uintptr_t last_round = call->outer ? (uintptr_t)call->outer - (uintptr_t)call : 0;
    bl_probe(SPARE + (last_round > LARGEST_ROUND ? 0 : 2 * last_round));
}

void __wasm_call_host(void (*function)(void *), void *argument) {
    struct activation *call = __wasm_innermost;
    call->module_stack = (char *)call;
    function(argument);
    call->module_stack = NULL;
}

/* Whether an exception is on its way to a handler. */
static bl_u32 bl_thrown;

static _Noreturn void bl_uncaught(void) {
    bl_thrown = 0;
    bootlift_raise(BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION);
}

/* No target has more registers for arguments than this, and a tail call has no others. */
static union {
    bl_u32 i;
    bl_u64 l;
    float f;
    double d;
    bl_v128 v;
} bl_tail_arguments[32];

static bl_u64 bl_tail_callee;

/* The function that makes the pending tail call, or zero. */
static bl_u64 bl_bouncer;

static inline bl_u64 bl_take_bouncer(void) {
    bl_u64 bouncer = bl_bouncer;
    bl_bouncer = 0;
    return bouncer;
}
