/* bootlift host.c divide.wat -o host && ./host */
#include <bootlift.h>
#include <stdio.h>
#include <string.h>

/* The module's import host.log. */
void bootlift_import_host__log(uint32_t address, uint32_t length) {
    const char *text = bootlift_memory_range(address, length);
    if (!text)
        bootlift_raise(BOOTLIFT_TRAP_MEMORY_BOUNDS);
    printf("the module says: %.*s\n", (int)length, text);
}

int main(void) {
    enum bootlift_status status = bootlift_instantiate();
    if (status != BOOTLIFT_OK)
        bootlift_fail(status);

    const struct bootlift_export *divide = bootlift_find("divide", strlen("divide"));
    for (uint32_t divisor = 0; divisor <= 2; divisor += 2) {
        union bootlift_value arguments[] = {{.i32 = 84}, {.i32 = divisor}}, result;
        status = bootlift_call(divide, arguments, &result);
        if (status == BOOTLIFT_OK)
            printf("84 / %u = %u\n", divisor, result.i32);
        else
            printf("84 / %u traps: %s\n", divisor, bootlift_message(status));
    }
    return 0;
}
