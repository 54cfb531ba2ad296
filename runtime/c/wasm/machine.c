/* The part of running lifted code that knows the machine: a stack of its own, trap instructions, and the
 * frame records that a backtrace follows.
 *
 * Three kinds of fault are traps: a trap instruction, an access to the memory's reservation, and an access to
 * the guard below the stack.
 */
#include <sys/mman.h>

#include "system/system.h"
#include "wasm/activation.h"
#ifdef __aarch64__
#include "wasm/aarch64/trap.h"
#else
#include "wasm/x86_64/trap.h"
#endif

/* The guard, and above it the stack. */
static char *stack_area;

_Noreturn void __wasm_raise_at(enum bootlift_status trap, uintptr_t pc, uintptr_t frame) {
    uintptr_t low = (uintptr_t)stack_area + GUARD_BYTES;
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
    if (address - (uintptr_t)stack_area < GUARD_BYTES)
        return BOOTLIFT_TRAP_STACK_EXHAUSTED;
    return __wasm_memory_reserves(address) ? BOOTLIFT_TRAP_MEMORY_BOUNDS : BOOTLIFT_OK;
}

void __wasm_catch_fault(int signal_number, uintptr_t address, void *context) {
    struct __fault fault = __fault_context(context);
    enum bootlift_status trap = classify(signal_number, address, fault.pc);
    if (trap == BOOTLIFT_OK)
        return;
    __leave_signal_stack(__wasm_innermost);
    __wasm_raise_at(trap, fault.pc, fault.fp);
}

bool __wasm_prepare_stack(void) {
    stack_area = __wasm_map_stack(GUARD_BYTES + STACK_BYTES);
    return stack_area && mprotect(stack_area, GUARD_BYTES, PROT_NONE) == 0;
}

static void enter(void *argument) {
    struct activation *call = argument;
    call->adapter(call->code, call->arguments, call->results);
}

void __wasm_enter(struct activation *call) {
    if (call->outer)
        enter(call);
    else
        __call_on_stack(stack_area + GUARD_BYTES + STACK_BYTES, enter, call);
}
