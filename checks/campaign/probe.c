/* Calls a module that liven.py wrote, as modules.py does under wasmtime, and writes each answer as 64 bits. */
#include <bootlift.h>
#include <unistd.h>

enum { PROBES = 24, FIRST_BYTES = 512 };

static void answer(uint64_t word) {
    if (write(STDOUT_FILENO, &word, sizeof word) != sizeof word)
        _exit(1);
}

static void answer_state(uint32_t bytes) {
    union bootlift_value argument = {.i32 = bytes}, hash;
    enum bootlift_status status = bootlift_call(bootlift_find("state", 5), &argument, &hash);
    answer(status == BOOTLIFT_OK ? hash.i64 : status);
}

int main(void) {
    enum bootlift_status status = bootlift_instantiate();
    answer(status);
    if (status != BOOTLIFT_OK)
        return 0;
    for (uint32_t nth = 0; nth < PROBES; nth++) {
        union bootlift_value argument = {.i32 = nth};
        answer(bootlift_call(bootlift_find("probe", 5), &argument, NULL));
        answer_state(FIRST_BYTES);
    }
    answer_state(UINT32_MAX);
}
