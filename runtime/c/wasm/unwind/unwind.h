/* How natively compiled code gets from a throw to its handler. The other outputs have their own ways. */
#pragma once
#include <stdint.h>

/* A frame as its latest call would find it on returning. */
struct __wasm_frame {
    uintptr_t frame_pointer, pc, stack_pointer;
    /* The registers that a call preserves, in the back end's order. */
    uintptr_t registers[];
};

/* Leaves every lifted function up to the innermost catching call. Each machine has its own. */
_Noreturn void __wasm_unwind(void);

/* Turns the frame of `__wasm_unwind`'s caller into that of the handler, or raises a trap if there is none. */
void __wasm_find_handler(struct __wasm_frame *frame);
