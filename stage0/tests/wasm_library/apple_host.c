/* Uses twin.wat on macOS, with Apple's headers and nothing of the bundled libc. */
#include <unistd.h>

#include "twin.h"

static uint32_t hook(uint32_t errand) {
    if (errand == 0)
        twin_trap();
    return errand + 1;
}

static void pair(float a, uint64_t b, double *first, uint32_t *second) {
    *first = a;
    *second = (uint32_t)b;
}

static void nothing(void) {}

int main(void) {
    const struct twin_imports imports = {hook, pair, 16, nothing};
    uint32_t value;
    if (twin_instantiate(&imports) != TWIN_OK || twin_instantiate(&imports) != TWIN_OK)
        return 1;
    if (twin_call_hook(4, &value) != TWIN_OK || value != 5 || twin_call_hook(0, 0) != TWIN_TRAP_HOST)
        return 2;
    if (twin_call_load(1 << 16, 0) != TWIN_TRAP_MEMORY_BOUNDS || twin_call_deep() != TWIN_TRAP_STACK_EXHAUSTED)
        return 3;
    if (twin_call_catch(&value) != TWIN_OK || value != 7)
        return 4;
    twin_report(twin_call_stop(), STDOUT_FILENO);
    return write(STDOUT_FILENO, "checked\n", 8) != 8;
}
