/* Messages and backtraces. They are written without stdio, which most lifted programs do not carry. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/function_table.h"
#include "wasm/module.h"

#define MAX_FRAMES 32
#define TRAP_EXIT_STATUS 134

/* The functions that the latest trap ended, innermost first. */
static struct {
    const struct __function_entry *functions[MAX_FRAMES];
    unsigned count;
    bool is_cut;
} backtrace;

/* Weak, since a program that is compiled on demand has a second table. */
__attribute__((weak)) const struct __function_entry *__wasm_function_at(uintptr_t pc) {
    return function_at(pc);
}

uintptr_t __wasm_end_of_function(uintptr_t pc, uintptr_t outermost) {
    const struct __function_entry *function = __wasm_function_at(pc);
    return function && start_of(function) != outermost ? start_of(function) + function->size : 0;
}

void __wasm_record_backtrace(uintptr_t pc, uintptr_t frame, uintptr_t low, uintptr_t high,
                             uintptr_t outermost) {
    backtrace.count = 0;
    backtrace.is_cut = false;
    for (;;) {
        const struct __function_entry *function = __wasm_function_at(pc);
        if (!function || start_of(function) == outermost)
            return;
        if (backtrace.count == MAX_FRAMES) {
            backtrace.is_cut = true;
            return;
        }
        backtrace.functions[backtrace.count++] = function;
        /* An import need not keep a frame record, so what looks like one is checked. */
        if (frame < low || frame > high - 2 * sizeof frame || frame % sizeof frame != 0)
            return;
        const uintptr_t *record = (const uintptr_t *)frame;
        low = frame + 2 * sizeof frame;
        frame = record[0];
        /* A return address may lie just past its function. */
        pc = record[1] - 1;
    }
}

const char *bootlift_message(enum bootlift_status status) {
    switch (status) {
    case BOOTLIFT_OK:
        return "no error";
    case BOOTLIFT_TRAP_UNREACHABLE:
        return "unreachable instruction executed";
    case BOOTLIFT_TRAP_MEMORY_BOUNDS:
        return "out of bounds memory access";
    case BOOTLIFT_TRAP_TABLE_BOUNDS:
        return "out of bounds table access";
    case BOOTLIFT_TRAP_NULL_ELEMENT:
        return "uninitialized element";
    case BOOTLIFT_TRAP_SIGNATURE_MISMATCH:
        return "indirect call type mismatch";
    case BOOTLIFT_TRAP_DIVIDE_BY_ZERO:
        return "integer divide by zero";
    case BOOTLIFT_TRAP_INTEGER_OVERFLOW:
        return "integer overflow";
    case BOOTLIFT_TRAP_INVALID_CONVERSION:
        return "invalid conversion to integer";
    case BOOTLIFT_TRAP_NULL_REFERENCE:
        return "null reference";
    case BOOTLIFT_TRAP_UNALIGNED_ATOMIC:
        return "unaligned atomic access";
    case BOOTLIFT_TRAP_UNSHARED_WAIT:
        return "wait on a memory that is not shared";
    case BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION:
        return "uncaught exception";
    case BOOTLIFT_TRAP_STACK_EXHAUSTED:
        return "call stack exhausted";
    case BOOTLIFT_TRAP_HOST:
        /* The driver knows an earlier build by these words. */
        return "stopped by an imported function";
    case BOOTLIFT_ERROR_IMPORT_LIMITS:
        return "an imported memory or table does not have the limits that the module asks for";
    case BOOTLIFT_ERROR_RESERVE_MEMORY:
        return "cannot reserve 8 GiB of address space for the module's memory (is `ulimit -v` set? "
               "A module compiled with --bounds-checks needs no reservation)";
    case BOOTLIFT_ERROR_OUT_OF_MEMORY:
        return "not enough memory for the module's memory, tables or stack, "
               "or a table has over 10,000,000 elements";
    case BOOTLIFT_ERROR_NOT_INSTANTIATED:
        return "the module is not instantiated";
    case BOOTLIFT_ERROR_NOT_A_FUNCTION:
        return "no such exported function";
    case BOOTLIFT_EXITED:
        return "the module has exited";
    case BOOTLIFT_ERROR_MISSING_IMPORT:
        return "an imported function is null";
    case BOOTLIFT_ERROR_GRANTS:
        return "cannot open a folder that the module was granted, or set up its environment";
    case BOOTLIFT_ERROR_BUSY:
        return "another thread is inside the module";
    }
    return "unknown status";
}

static bool is_trap(enum bootlift_status status) {
    return (status >= BOOTLIFT_TRAP_UNREACHABLE && status <= BOOTLIFT_TRAP_HOST) ||
           (status >= BOOTLIFT_TRAP_NULL_REFERENCE && status <= BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION);
}

static void put(int descriptor, const char *text) {
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(descriptor, text, left);
        if (written <= 0)
            return;
        text += written;
        left -= (size_t)written;
    }
}

static void put_line(int descriptor, const char *prefix, const char *text) {
    put(descriptor, prefix);
    put(descriptor, text);
    put(descriptor, "\n");
}

void __wasm_write_backtrace(int descriptor) {
    for (unsigned nth = 0; nth < backtrace.count; nth++) {
        /* The lifter has already escaped whatever in a name is not plain text. */
        const char *name = (const char *)&__function_table + backtrace.functions[nth]->name;
        put_line(descriptor, "    in ", *name ? name : "?");
    }
    if (backtrace.is_cut)
        put_line(descriptor, "    ", "...");
}

void bootlift_report(enum bootlift_status status, int descriptor) {
    put_line(descriptor, is_trap(status) ? "wasm trap: " : "error: ", bootlift_message(status));
    if (is_trap(status))
        __wasm_write_backtrace(descriptor);
}

_Noreturn void bootlift_fail(enum bootlift_status status) {
    bootlift_report(status, STDERR_FILENO);
    exit(is_trap(status) ? TRAP_EXIT_STATUS : EXIT_FAILURE);
}
