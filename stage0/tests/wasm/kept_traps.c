/* Calls the exports of kept_traps.wat, and prints how each one ends and the memory's first byte. */
#include <bootlift.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    static const char *const names[] = {
        "unused", "narrowed", "beyond a smaller one", "not selected", "masked", "sum not selected",
        "float not selected", "lane not selected", "half a vector", "widened half", "repeated lane",
        "between stores", "tail position", "under a sum"};
    if (bootlift_instantiate() != BOOTLIFT_OK)
        return 1;
    for (size_t nth = 0; nth < sizeof names / sizeof *names; nth++) {
        union bootlift_value last_byte = {.i32 = 65535}, result;
        const struct bootlift_export *function = bootlift_find(names[nth], strlen(names[nth]));
        const char *message = bootlift_message(bootlift_call(function, &last_byte, &result));
        printf("%s: %s, %d\n", names[nth], message, bootlift_memory[0]);
    }
    return 0;
}
