/* The WebAssembly module "$" as a library. Written by bootlift: do not edit.
 *
 * There is one instance, and one thread at a time may be inside it. In the C name of an import or export, a
 * byte that C does not allow is `_x` and two hex digits. A reference is a `uintptr_t`, and zero is null.
 */
#ifndef ^_BOOTLIFT_H
#define ^_BOOTLIFT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum $_status {
{statuses}
};

struct $_v128 {
    uint8_t bytes[16];
};

{imports}
/* The arguments that WASI gives the module, up to a null pointer. They must last. Call this first, or never. */
void $_set_arguments(char **arguments);

/* Makes the instance, and runs its start function and `_initialize`. Later calls repeat the answer.
   It installs handlers for SIGSEGV, SIGBUS and SIGILL, which pass on to earlier ones what is not a trap. */
{instantiate};

/* The exports. A call writes its results through those of `r0` and so on that are not null, unless it
   fails. After a trap the instance stays usable. */
{exports}

/* The main memory and its size in bytes. A call may grow it. It then moves only if it has 64-bit addresses,
   or the library was made with --bounds-checks. */
uint8_t *$_memory(void);
uint64_t $_memory_size(void);
/* The `length` bytes at `address` in it, or null if they are not all there. */
void *$_memory_range(uint64_t address, uint64_t length);

/* For an imported function: once that returns, the call that it serves ends with ^_TRAP_HOST. */
void $_trap(void);

/* What the module gave to WASI's proc_exit, after a call has ended with ^_EXITED. */
uint32_t $_exit_status(void);

/* A few words, such as "integer divide by zero". */
const char *$_message(enum $_status status);
/* Writes the message to a file descriptor, and for a trap the backtrace of the latest one. */
void $_report(enum $_status status, int descriptor);

#ifdef __cplusplus
}
#endif

#endif
