/* Each round of collector.wat throws over 6,000 times, and makes over 3,000 exnrefs of 56 bytes or more. */
#include "check.h"

enum { MOST_GROWTH = 2 << 20, PAGE_BYTES = 4096 };

static long resident_bytes(void) {
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%ld %ld", &size, &resident) == 2);
    fclose(file);
    return resident * PAGE_BYTES;
}

int main(void) {
    long early = 0;
    CHECK(bootlift_instantiate() == BOOTLIFT_OK);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        CHECK(call("round", round, NULL) == BOOTLIFT_OK);
        if (round == 2)
            early = resident_bytes();
    }
    CHECK(resident_bytes() - early < MOST_GROWTH);
    /* Filling the stack while making exceptions leaves malloc in order. It takes too long in an emulator. */
    CHECK(ROUNDS < 100 || call("endless", 0, NULL) == BOOTLIFT_TRAP_STACK_EXHAUSTED);
    CHECK(call("round", 0, NULL) == BOOTLIFT_OK);
    puts("checked");
}
