/* What the lifter and the runtime agree on: the module's description, and the calls that its code makes. */
#pragma once
#include <bootlift.h>
#include <stdbool.h>

typedef void __wasm_adapter(void *code, const union bootlift_value *arguments, union bootlift_value *results);

struct __wasm_memory {
    struct bootlift_bytes bytes;
    /* How much address space it has at `base`. */
    uint64_t capacity;
    /* The limits that the module states, and for an import those that the host gives. */
    struct bootlift_limits stated;
    const struct bootlift_limits *imported;
    uint64_t has_64_bit_addresses;
};

struct __wasm_module {
    /* The main memory comes first. */
    struct __wasm_memory *memories;
    uint32_t memory_count;
    /* Whether the code leaves it to guard pages to check the main memory's accesses. */
    uint32_t is_guarded;
    /* The address that the code takes the memory to have, or zero if it reads `bootlift_memory`. */
    uintptr_t fixed_base;
    /* Does all of instantiation that follows making the memory. It ignores its arguments. */
    __wasm_adapter *initialize;
    /* Sorted by the bytes of their names. */
    const struct bootlift_export *exports;
    size_t export_count;
};

extern const struct __wasm_module __wasm_module;

/* An entry of a table. Null is all zero. */
struct __wasm_element {
    /* A function's code, or an externref itself. */
    uintptr_t address;
    /* The same for functions of equal types. */
    uint32_t type;
    /* The funcref, which is this element's index in a table's `funcrefs`. */
    uint32_t reference;
};

/* The answer of table.grow when it fails. That of memory.grow has 64 such bits. */
#define WASM_GROW_FAILED UINT32_MAX

/* Those that return an int change nothing and return nonzero if they would go out of bounds. */
uint64_t __wasm_memory_grow(struct __wasm_memory *memory, uint64_t pages);
int __wasm_memory_copy_any(const struct __wasm_memory *memory, const struct __wasm_memory *source,
                           uint64_t to, uint64_t from, uint64_t count);
int __wasm_memory_fill_any(const struct __wasm_memory *memory, uint64_t to, uint32_t byte, uint64_t count);
int __wasm_memory_init(const struct __wasm_memory *memory, uint64_t to, uint32_t from, uint32_t count,
                       const uint8_t *segment, uint32_t length);
/* These three are for the main memory. The last copies runs that are known to fit: each is a 32-bit address
   and length, and then the bytes. */
int __wasm_memory_copy(uint32_t to, uint32_t from, uint32_t count);
int __wasm_memory_fill(uint32_t to, uint32_t byte, uint32_t count);
int __wasm_memory_load(const uint8_t *runs, uint32_t count);
/* The rest of memory.atomic.wait, once the value is read. A negative timeout never ends. */
uint32_t __wasm_memory_wait(uint32_t is_expected, int64_t nanoseconds);

/* Raises an error if it cannot make the table, or if its limits do not suit those that the module states. */
int __wasm_table_create(struct bootlift_table *table, uint64_t size, uint64_t maximum,
                        const struct __wasm_element *funcrefs);
uint32_t __wasm_table_grow(struct bootlift_table *table, bootlift_ref value, uint32_t count);
int __wasm_table_copy(struct bootlift_table *table, const struct bootlift_table *source, uint32_t to,
                      uint32_t from, uint32_t count);
int __wasm_table_fill(struct bootlift_table *table, uint32_t to, bootlift_ref value, uint32_t count);
int __wasm_table_init(struct bootlift_table *table, uint32_t to, uint32_t from, uint32_t count,
                      const bootlift_ref *segment, uint32_t length);

/* The latest exception. */
extern struct __wasm_thrown {
    const struct bootlift_tag *tag;
    /* An import has asked for it to be thrown. */
    uintptr_t is_from_host;
    /* As many as a type may have parameters. */
    union bootlift_value values[1000];
} __wasm_thrown;

/* Makes an exnref of the latest exception. It must be given to a holder before the next one is made. */
bootlift_ref __wasm_exception_keep(void);
/* Makes an exnref the latest exception. Returns nonzero if it is null. */
int __wasm_exception_resume(bootlift_ref exception);
/* Keeps an exnref until the same holder is given another. Only the holder's address matters. */
void __wasm_exception_hold(const void *holder, bootlift_ref exception);
/* Keeps the exnrefs that a global or a table will have. The other of the two is null. */
void __wasm_exception_root(const bootlift_ref *global, const struct bootlift_table *table);

/* The rest is shared by the runtime's own files. */

static inline bool is_outside(uint32_t start, uint32_t count, uint64_t size) {
    return (uint64_t)start + count > size;
}

static inline bool limits_suit(struct bootlift_limits given, struct bootlift_limits stated) {
    return given.size >= stated.size && given.size <= given.maximum && given.maximum <= stated.maximum;
}

/* The status for one of the compiler's trap numbers, or BOOTLIFT_OK if there is no such trap. */
static inline enum bootlift_status status_of_trap(unsigned number) {
    enum {
        FIRST_ROW = BOOTLIFT_TRAP_INVALID_CONVERSION - BOOTLIFT_TRAP_UNREACHABLE + 1,
        SECOND_ROW = BOOTLIFT_TRAP_UNSHARED_WAIT - BOOTLIFT_TRAP_NULL_REFERENCE + 1,
    };
    if (number < FIRST_ROW)
        return BOOTLIFT_TRAP_UNREACHABLE + number;
    return number - FIRST_ROW < SECOND_ROW ? BOOTLIFT_TRAP_NULL_REFERENCE + number - FIRST_ROW : BOOTLIFT_OK;
}

/* Makes all of the module's memories. */
enum bootlift_status __wasm_memory_create(void);

/* Whether an access by lifted code can be what faulted at `address`. */
bool __wasm_memory_reserves(uintptr_t address);

/* Calls `adapter` on the module's stack, and catches its trap. */
enum bootlift_status __wasm_run(__wasm_adapter *adapter, void *code, const union bootlift_value *arguments,
                                union bootlift_value *results);

/* Keeps the backtrace of a trap at `pc`, up to the function `outermost`. Follows the frame records from
   `frame` for as long as they lie between `low` and `high`. */
void __wasm_record_backtrace(uintptr_t pc, uintptr_t frame, uintptr_t low, uintptr_t high,
                             uintptr_t outermost);
void __wasm_write_backtrace(int descriptor);

/* The end of the instructions of the function that has `pc`. Zero if that is `outermost`, or if there is none. */
uintptr_t __wasm_end_of_function(uintptr_t pc, uintptr_t outermost);

/* Traps now if the stack is nearly full, since a trap in the middle of malloc would leave its heap broken. */
void __wasm_need_stack(void);
