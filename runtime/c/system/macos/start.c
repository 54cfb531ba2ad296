/* From dyld to main, and out again. dyld calls the entry point as a C function. */
#include <stdlib.h>
#include <unistd.h>

#include "system/system.h"
#include "system/unix/kernel.h"
#include "system/unix/start.h"

int *__system_error(void) IMPORT("__error") __attribute__((__const__));

char **environ;
const char *__program_path;

_Noreturn void _start(int argc, char **argv, char **envp) {
#ifdef __x86_64__
    __check_processor();
    __examine_processor();
#endif
    __program_path = argv[0];
    environ = envp;
    run_program(argc, argv);
}

void _Exit(int status) {
    for (;;)
        SYSTEM(_exit)(status);
}

/* errno is libSystem's own, so its calls set ours. */
int *__errno_location(void) {
    return __system_error();
}
