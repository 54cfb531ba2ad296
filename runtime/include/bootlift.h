/* The embedding interface: how C runs the WebAssembly module that is linked into the same program.
 *
 * A program holds one instance, so nothing here takes a handle. One thread at a time may be inside it.
 *
 * The module's import MODULE.NAME is the C symbol bootlift_import_MODULE__NAME. In both parts a letter or
 * digit stands for itself, as does a `_` between two of those; any other byte is `$` and two capital hex
 * digits. The exception is wasi_snapshot_preview1.NAME, which is the runtime's __wasi_NAME. Define:
 *
 *   a function  as a C function. i32, i64, f32, f64 and references are uint32_t, uint64_t, float, double and
 *               bootlift_ref, and v128 is any type with `__attribute__((vector_size(16)))`. With several results
 *               it returns void, and fills a last parameter of the type `union bootlift_value *`.
 *   a global    as a variable of that type.
 *   a memory    as a `const struct bootlift_limits`, in pages of 64 KiB.
 *   a table     as a `struct bootlift_table` with only its limits set. Its elements start as null.
 *   a tag       as a `struct bootlift_tag`, which instantiation fills in.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum bootlift_status {
    BOOTLIFT_OK,
    /* The traps that code raises, in the compiler's order. */
    BOOTLIFT_TRAP_UNREACHABLE,
    BOOTLIFT_TRAP_MEMORY_BOUNDS,
    BOOTLIFT_TRAP_TABLE_BOUNDS,
    BOOTLIFT_TRAP_NULL_ELEMENT,
    BOOTLIFT_TRAP_SIGNATURE_MISMATCH,
    BOOTLIFT_TRAP_DIVIDE_BY_ZERO,
    BOOTLIFT_TRAP_INTEGER_OVERFLOW,
    BOOTLIFT_TRAP_INVALID_CONVERSION,
    /* The other traps. */
    BOOTLIFT_TRAP_STACK_EXHAUSTED,
    BOOTLIFT_TRAP_HOST,
    /* Failures to set up or to call. */
    BOOTLIFT_ERROR_IMPORT_LIMITS,
    BOOTLIFT_ERROR_RESERVE_MEMORY,
    BOOTLIFT_ERROR_OUT_OF_MEMORY,
    BOOTLIFT_ERROR_NOT_INSTANTIATED,
    BOOTLIFT_ERROR_NOT_A_FUNCTION,
    /* More traps. The first three go on in the compiler's order. */
    BOOTLIFT_TRAP_NULL_REFERENCE,
    BOOTLIFT_TRAP_UNALIGNED_ATOMIC,
    BOOTLIFT_TRAP_UNSHARED_WAIT,
    BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION,
    /* Only a library gives these. Its header repeats this list, so each name has a line of its own. */
    BOOTLIFT_EXITED,
    BOOTLIFT_ERROR_MISSING_IMPORT,
    BOOTLIFT_ERROR_GRANTS,
    BOOTLIFT_ERROR_BUSY,
};

/* Zero is null. An externref is any number the host likes. A funcref must have come from the module. So
   must an exnref, which lasts while the module has it, and else until the module next runs. */
typedef uintptr_t bootlift_ref;

union bootlift_value {
    uint32_t i32;
    uint64_t i64;
    float f32;
    double f64;
    bootlift_ref ref;
    uint8_t v128[16];
};

/* The letters that spell types in a `struct bootlift_export`. */
enum bootlift_type {
    BOOTLIFT_I32 = 'i',
    BOOTLIFT_I64 = 'I',
    BOOTLIFT_F32 = 'f',
    BOOTLIFT_F64 = 'F',
    BOOTLIFT_V128 = 'v',
    BOOTLIFT_FUNCREF = 'r',
    BOOTLIFT_EXTERNREF = 'e',
    BOOTLIFT_EXNREF = 'x',
};

enum bootlift_kind { BOOTLIFT_FUNCTION, BOOTLIFT_GLOBAL, BOOTLIFT_MEMORY, BOOTLIFT_TABLE, BOOTLIFT_TAG };

struct bootlift_export {
    /* UTF-8, with a zero byte after it and perhaps some in it. */
    const char *name;
    uint32_t name_length;
    uint32_t kind;
    /* One letter for each parameter and result. For a global or a table, `results` is its type. */
    const char *params;
    const char *results;
    /* A global's variable, a table's `struct bootlift_table`, a memory's `struct bootlift_bytes`, or a
       `struct bootlift_tag`. */
    void *address;
    /* For bootlift_call only. */
    void (*adapter)(void *code, const union bootlift_value *arguments, union bootlift_value *results);
};

#define BOOTLIFT_UNLIMITED UINT64_MAX

struct bootlift_limits {
    uint64_t size;
    uint64_t maximum;
};

/* Where a memory is now, and its size in bytes. Read only. */
struct bootlift_bytes {
    uint8_t *base;
    uint64_t size;
};

/* A kind of exception, which is known by its address. */
struct bootlift_tag {
    /* One letter for each value that such an exception carries. */
    const char *params;
};

struct bootlift_table {
    struct bootlift_limits limits;
    /* The rest is the runtime's. */
    struct __wasm_element *elements;
    const struct __wasm_element *funcrefs;
};

/* Sets up memory and tables, and runs the start function. Later calls only repeat the first one's answer. */
enum bootlift_status bootlift_instantiate(void);

/* The export of this name, or null. */
const struct bootlift_export *bootlift_find(const char *name, size_t length);

/* Calls an exported function. An imported function may do so too, and a trap ends only the innermost call.
   The instance stays usable after a trap. */
enum bootlift_status bootlift_call(const struct bootlift_export *function,
                                   const union bootlift_value *arguments, union bootlift_value *results);

/* For an imported function: ends the innermost bootlift_call with `trap`, as longjmp would. */
_Noreturn void bootlift_raise(enum bootlift_status trap);

/* For an imported function of a module that has a tag. It must then return without calling the module, which
   ignores its results and throws this exception. */
void bootlift_throw(const struct bootlift_tag *tag, const union bootlift_value *values);

/* No exception passes through C: the innermost bootlift_call ends with BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION. This
   then gives its tag and values, until the module next runs. An import may pass both to bootlift_throw. */
const struct bootlift_tag *bootlift_thrown(const union bootlift_value **values);

/* The main memory and its size in bytes: the one exported as "memory", or else the first. Null and zero if
   there is none. Read only. It never moves, unless it has 64-bit addresses or the module was compiled with
   --bounds-checks. Those, and all other memories, may move when they grow. */
extern uint8_t *bootlift_memory;
extern uint64_t bootlift_memory_size;

/* The `length` bytes at `address` in the main memory, or null if they are not all in it. */
static inline void *bootlift_memory_range(uint32_t address, uint64_t length) {
    uint64_t size = bootlift_memory_size;
    return length <= size && address <= size - length ? bootlift_memory + address : NULL;
}

/* Both answer BOOTLIFT_TRAP_TABLE_BOUNDS for an index past the end. `table` must be a table's export. */
enum bootlift_status bootlift_table_get(const struct bootlift_export *table, uint32_t index,
                                        bootlift_ref *value);
enum bootlift_status bootlift_table_set(const struct bootlift_export *table, uint32_t index,
                                        bootlift_ref value);

/* A few words, such as "integer divide by zero". */
const char *bootlift_message(enum bootlift_status status);

/* Writes the message to a file descriptor, and for a trap the backtrace of the latest one. */
void bootlift_report(enum bootlift_status status, int descriptor);

/* Reports to stderr, and exits with 134 for a trap or 1 for an error. */
_Noreturn void bootlift_fail(enum bootlift_status status);
