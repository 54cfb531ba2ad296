/* Finds an exception's handler in code that LLVM compiled, by a table made from LLVM's unwind information. */
#include "wasm/activation.h"
#include "wasm/unwind/unwind.h"

#ifdef __aarch64__
#define PRESERVED_REGISTERS 18
#else
#define PRESERVED_REGISTERS 5
#endif

/* A lifted function that an exception can reach. */
struct function {
    uintptr_t start;
    uint32_t size, first_site, site_count;
    /* The distances from the frame pointer to the caller's stack pointer, and to each register that is saved. */
    int16_t frame_end, saved[18];
};

/* A range of catching calls. All count from the function's start. */
struct site {
    uint32_t start, length, handler;
};

/* The functions in the order of their addresses, and behind them their sites. */
extern const struct {
    uint64_t count;
    struct function functions[];
} __wasm_llvm_frames;

static const struct function *function_at(uintptr_t pc) {
    size_t low = 0, high = __wasm_llvm_frames.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct function *function = &__wasm_llvm_frames.functions[middle];
        if (pc - function->start < function->size)
            return function;
        if (pc < function->start)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

/* Zero if the call at `pc` does not catch. */
static uintptr_t handler_for(const struct function *function, uintptr_t pc) {
    const struct site *sites = (const void *)&__wasm_llvm_frames.functions[__wasm_llvm_frames.count];
    uint32_t offset = (uint32_t)(pc - function->start), count = function->site_count;
    const struct site *site = sites + function->first_site;
    while (count > 1) {
        uint32_t half = count / 2;
        site += site[half].start <= offset ? half : 0;
        count -= half;
    }
    return count && offset - site->start < site->length ? function->start + site->handler : 0;
}

/* Does what the function's epilogue would. */
static void leave(struct __wasm_frame *frame, const struct function *function) {
    const char *base = (const char *)frame->frame_pointer;
    for (int nth = 0; nth < PRESERVED_REGISTERS; nth++)
        if (function->saved[nth])
            frame->registers[nth] = *(const uintptr_t *)(base + function->saved[nth]);
    const uintptr_t *record = (const uintptr_t *)base;
    frame->frame_pointer = record[0];
    frame->pc = record[1];
    frame->stack_pointer = (uintptr_t)(base + function->frame_end);
}

/* Takes the place of `__wasm_find_handler`. */
void __wasm_find_llvm_handler(struct __wasm_frame *frame) {
    const struct __wasm_frame thrower = *frame;
    for (const struct function *function; (function = function_at(frame->pc - 1)); leave(frame, function)) {
        uintptr_t handler = handler_for(function, frame->pc - 1);
        if (handler) {
            frame->pc = handler;
            return;
        }
    }
    __wasm_raise_at(BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION, thrower.pc - 1, thrower.frame_pointer);
}
