/* Runs a WASI command, and gives the calls their checked way into its memory. */
#include <bootlift.h>

#include "wasi/wasi.h"

void *__guest_range(uint32_t address, uint64_t size, uint32_t alignment) {
    if (address + size > bootlift_memory_size)
        bootlift_raise(BOOTLIFT_TRAP_MEMORY_BOUNDS);
    if (address & (alignment - 1))
        bootlift_raise(BOOTLIFT_TRAP_HOST);
    return bootlift_memory + address;
}

/* A library's host may set these. */
char **__wasi_arguments;

/* Instantiation calls this for a module that is only a part of a program. */
void __wasi_prepare(void) {
    static char name[] = "module";
    static char *only_name[] = {name, NULL};
    __guest_view.has_host = true;
    __apply_grants(__wasi_arguments ? __wasi_arguments : only_name);
}

int __wasi_main(int argc, char **argv) {
    static const char entry[] = "_start";
    (void)argc;
    /* Before instantiation, because the module's start function may already make calls. */
    __apply_grants(argv);
    enum bootlift_status status = bootlift_instantiate();
    if (status == BOOTLIFT_OK)
        status = bootlift_call(bootlift_find(entry, sizeof entry - 1), NULL, NULL);
    if (status != BOOTLIFT_OK)
        bootlift_fail(status);
    return 0;
}
