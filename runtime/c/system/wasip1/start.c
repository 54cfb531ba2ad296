/* From the engine to main and out again, and errno. */
#include "system/system.h"
#include "system/unix/start.h"
#include "system/wasip1/imports.h"
#include "wasi/error_numbers.h"

void __choose_canary(void) __attribute__((weak));

char **environ;
const char *__program_path;

static int error_number;

int *__errno_location(void) {
    return &error_number;
}

int __wasi_answer(wasi_error error) {
    /* The one error beyond the table is the lack of a right. */
    return error < sizeof host_errors ? -host_errors[error] : -EPERM;
}

/* The arguments and the environment lie on the stack, so a program that never allocates has no allocator. */
_Noreturn void _start(void) {
    size_t argc, argument_bytes, variable_count, variable_bytes;
    if (WASI(args_sizes_get, &argc, &argument_bytes) ||
        WASI(environ_sizes_get, &variable_count, &variable_bytes))
        __builtin_trap();
    char *argv[argc + 1], *variables[variable_count + 1], text[argument_bytes + variable_bytes + 1];
    /* node refuses to write an empty list. */
    if ((argc && WASI(args_get, argv, text)) ||
        (variable_count && WASI(environ_get, variables, text + argument_bytes)))
        __builtin_trap();
    argv[argc] = variables[variable_count] = NULL;
    __program_path = argv[0];
    environ = variables;
    if (__choose_canary)
        __choose_canary();
    run_program(argc, argv);
}

void _Exit(int status) {
    __imported_wasi_snapshot_preview1_proc_exit(status & 0xff);
    __builtin_trap();
}
