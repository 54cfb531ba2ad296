// The table of the program's functions, for backtraces.
//
// The linker makes it, read-only, if anything refers to it. It lists the functions that survive dead
// stripping, sorted by address. All offsets count from the table's own address.
#pragma once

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
