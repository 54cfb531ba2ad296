// The table of the program's functions, for backtraces.
//
// The linker makes it, read-only, if anything refers to it. It lists the functions that survive dead
// stripping, sorted by address. All offsets count from the table's own address.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct __function_entry {
    int32_t start;
    uint32_t size;
    // A NUL-terminated string, which is empty in a program linked without symbols.
    uint32_t name;
};

struct __function_table {
    uint32_t count;
    struct __function_entry entries[];
};

extern const struct __function_table __function_table;

static inline uintptr_t start_of(const struct __function_entry *function) {
    return (uintptr_t)&__function_table + (uintptr_t)(intptr_t)function->start;
}

static inline const struct __function_entry *function_in(const struct __function_table *table, uintptr_t pc) {
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct __function_entry *function = &table->entries[middle];
        if (pc < start_of(function))
            high = middle;
        else if (pc - start_of(function) >= function->size)
            low = middle + 1;
        else
            return function;
    }
    return NULL;
}

static inline const struct __function_entry *function_at(uintptr_t pc) {
    return function_in(&__function_table, pc);
}
