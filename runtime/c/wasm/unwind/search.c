/* Finds an exception's handler, by following frame records and reading the tables that the back end leaves. */
#include "wasm/activation.h"
#include "wasm/unwind/unwind.h"

#define TABLE_ALIGN 16

/* The first of a function's constants, which lie right behind its code. */
struct table {
    /* Which preserved registers it saves. They lie in a row downward from its frame record. */
    uint32_t saved;
    uint32_t count;
    /* The catching calls, in order. Both addresses count from the table's. */
    struct site {
        int32_t return_address, handler;
    } sites[];
};

/* Zero if the call that returns to `pc` does not catch. */
static uintptr_t handler_for(const struct table *table, uintptr_t pc) {
    int32_t wanted = (int32_t)(pc - (uintptr_t)table);
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct site *site = &table->sites[middle];
        if (site->return_address == wanted)
            return (uintptr_t)table + (uintptr_t)(intptr_t)site->handler;
        if (site->return_address < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

/* Does what the function's epilogue would. */
static void leave(struct __wasm_frame *frame, const struct table *table) {
    const uintptr_t *record = (const uintptr_t *)frame->frame_pointer, *saved = record;
    for (uint32_t left = table->saved; left; left &= left - 1)
        frame->registers[__builtin_ctz(left)] = *--saved;
    frame->frame_pointer = record[0];
    frame->pc = record[1];
    frame->stack_pointer = (uintptr_t)(record + 2);
}

/* Weak, since a program that LLVM compiled brings its own. */
__attribute__((weak)) void __wasm_find_handler(struct __wasm_frame *frame) {
    uintptr_t first_pc = frame->pc, first_frame = frame->frame_pointer;
    for (;;) {
        uintptr_t end = __wasm_end_of_function(frame->pc - 1, (uintptr_t)__wasm_innermost->adapter);
        if (!end)
            __wasm_raise_at(BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION, first_pc - 1, first_frame);
        const struct table *table = (const void *)((end + TABLE_ALIGN - 1) & -(uintptr_t)TABLE_ALIGN);
        uintptr_t handler = handler_for(table, frame->pc);
        if (handler) {
            frame->pc = handler;
            return;
        }
        leave(frame, table);
    }
}
