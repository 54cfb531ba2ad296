/* The part of running lifted code that knows the machine: a stack of its own, trap instructions, and the
 * frame records that a backtrace follows.
 *
 * Three kinds of fault are traps: a trap instruction, an access to the memory's reservation, and an access to
 * the guard below the stack.
 */
#include <sys/mman.h>

#include "system/system.h"
#include "wasm/activation.h"
#include "wasm/stacks.h"
#ifdef __aarch64__
#include "wasm/aarch64/trap.h"
#else
#include "wasm/x86_64/trap.h"
#endif

#define AREA_BYTES (GUARD_BYTES + STACK_BYTES)

/* What the top of each stack holds. */
struct top {
    _Alignas(16) char *next_area;
};

static char *first_area;

static bool is_on_stack(const struct activation *call, uintptr_t address) {
    return address - (uintptr_t)call->stack_area < AREA_BYTES;
}

_Noreturn void __wasm_raise_at(enum bootlift_status trap, uintptr_t pc, uintptr_t frame) {
    uintptr_t low = (uintptr_t)__wasm_innermost->stack_area + GUARD_BYTES;
    __wasm_record_backtrace(pc, frame, low, low + STACK_BYTES, (uintptr_t)__wasm_innermost->adapter);
    __wasm_abandon(trap);
}

__attribute__((noinline)) _Noreturn void bootlift_raise(enum bootlift_status trap) {
    if (!__wasm_innermost)
        bootlift_fail(trap);
    uintptr_t *record = __builtin_frame_address(0);
    __wasm_raise_at(trap, record[1] - 1, record[0]);
}

static enum bootlift_status classify(int signal_number, uintptr_t address, uintptr_t pc) {
    if (signal_number == SIGILL)
        return status_of_trap(trap_number((const uint8_t *)pc));
    if (address - (uintptr_t)__wasm_innermost->stack_area < GUARD_BYTES)
        return BOOTLIFT_TRAP_STACK_EXHAUSTED;
    return __wasm_memory_reserves(address) ? BOOTLIFT_TRAP_MEMORY_BOUNDS : BOOTLIFT_OK;
}

void __wasm_catch_fault(int signal_number, uintptr_t address, void *context) {
    struct __fault fault = __fault_context(context);
    bool is_import_beside_memory = __wasm_innermost->module_stack && __wasm_memory_reserves(address);
    /* An import may have called another library's module, whose traps are for its own handler. */
    if (!is_on_stack(__wasm_innermost, fault.sp) && !is_on_stack(__wasm_innermost, address) &&
        !is_import_beside_memory)
        return;
    enum bootlift_status trap = classify(signal_number, address, fault.pc);
    if (trap == BOOTLIFT_OK)
        return;
    __leave_signal_stack(__wasm_innermost);
    __wasm_raise_at(trap, fault.pc, fault.fp);
}

static char *new_area(void) {
    char *area = __wasm_map_stack(AREA_BYTES);
    return area && mprotect(area, GUARD_BYTES, PROT_NONE) == 0 ? area : NULL;
}

static struct top *top_of(char *area) {
    return (struct top *)(area + AREA_BYTES) - 1;
}

bool __wasm_prepare_stack(void) {
    first_area = new_area();
    return first_area;
}

static void enter(struct activation *call) {
    call->adapter(call->code, call->arguments, call->results);
}

static __attribute__((noinline)) void arrive(void *argument) {
    struct activation *call = argument;
    call->host_stack = STACK_LEFT_BEHIND();
    enter(call);
}

/* A call that comes back by way of a stack that we did not switch to, such as a coroutine's, cannot know how much
   of the outer call's is in use. So it gets the next one. */
static char *free_stack(struct activation *call) {
    if (call->outer && call->outer->module_stack)
        return call->outer->module_stack;
    char **area = call->outer ? &top_of(call->stack_area)->next_area : &first_area;
    if (!*area && !(*area = new_area()))
        __wasm_abandon(BOOTLIFT_ERROR_OUT_OF_MEMORY);
    call->stack_area = *area;
    return (char *)top_of(*area);
}

void __wasm_enter(struct activation *call) {
    if (call->outer && is_on_stack(call, (uintptr_t)call)) {
        call->host_stack = call->outer->host_stack;
        enter(call);
    } else {
        __call_on_stack(free_stack(call), arrive, call);
    }
}
