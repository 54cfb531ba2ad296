/* A call into the module that has not ended, and what running one needs of the machine. */
#pragma once
#include <setjmp.h>
#include <signal.h>

#include "wasm/module.h"

#define STACK_BYTES ((size_t)64 << 20)
/* Lifted code touches every page of a large frame. The guard is this wide for imports, which may not. */
#define GUARD_BYTES ((size_t)1 << 20)

struct activation {
    __wasm_adapter *adapter;
    void *code;
    const union bootlift_value *arguments;
    union bootlift_value *results;
    struct activation *outer;
    /* The guard, and above it the stack that the call runs on. C output has none. */
    char *stack_area;
    /* Where the unused part of the caller's stack starts, and while an import runs there, that of the module's. */
    char *host_stack, *module_stack;
    volatile enum bootlift_status status;
    jmp_buf exit;
};

/* trap.c */

extern _Thread_local struct activation *__wasm_innermost;

/* Ends the innermost activation with `trap`. */
_Noreturn void __wasm_abandon(enum bootlift_status trap);

/* Null if there is no room. */
void *__wasm_map_stack(size_t bytes);

/* machine.c, which also has `bootlift_raise`. C output has its own of all these. */

/* Is called until it has succeeded once. */
bool __wasm_prepare_stack(void);

/* Calls the adapter of the innermost activation. */
void __wasm_enter(struct activation *call);

/* Abandons the innermost activation if the fault is a trap, and returns if it is not. */
void __wasm_catch_fault(int signal_number, uintptr_t address, void *context);

/* Abandons the innermost activation, with the backtrace from `pc` and the frame record at `frame`. */
_Noreturn void __wasm_raise_at(enum bootlift_status trap, uintptr_t pc, uintptr_t frame);
