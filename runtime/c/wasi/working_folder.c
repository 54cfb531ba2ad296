/* Keeps the true name of the working folder in wasi-libc's variable for it, outside the sandbox.
 *
 * Only modules in which the compiler has found that variable call these. The process's own working folder never
 * changes, so a host that embeds the module keeps its own.
 */
#include <stdlib.h>
#include <string.h>

#include "wasi/wasi.h"

/* The compiler makes `chdir` allocate at least this much. */
enum { FOLDER_NAME_BYTES = 4096, STACK_ALIGNMENT = 16 };

/* Puts the name on the module's stack, which ends at `top`, and returns the new end. */
uint32_t __wasi_name_folder(uint32_t variable, uint32_t top) {
    const char *name = __starting_folder();
    uint32_t size = strlen(name) + 1, address = (top - size) & -STACK_ALIGNMENT;
    memcpy(GUEST_ARRAY(char, address, size), name, size);
    memcpy(GUEST_ARRAY(char, variable, sizeof address), &address, sizeof address);
    return address;
}

/* `chdir` has found a folder at this absolute path. Takes the links, `.` and `..` out of it. */
void __wasi_settle_folder(uint32_t address) {
    char *name = GUEST_ARRAY(char, address, FOLDER_NAME_BYTES);
    char path[PATH_MAX], settled[PATH_MAX + 1] = "";
    if (!memchr(name, '\0', PATH_MAX - 1))
        return;
    __wasm_need_stack();
    __follow_text(settled, strcpy(path, name));
    const struct descriptor root = {.path = ""}, *start = &root;
    bool is_named = __lies_in_mount(settled);
    if (is_named || (__cross_mounts(&start, path) == WASI_OK && realpath(path, settled)))
        strcpy(name, settled);
}

_Static_assert(PATH_MAX <= FOLDER_NAME_BYTES, "a name must fit");
