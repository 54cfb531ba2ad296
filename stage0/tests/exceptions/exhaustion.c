/* The stack runs out in the middle of the runtime's work, which must leave nothing half done for the next call. */
#include "check.h"

static const struct bootlift_tag *tag;

void bootlift_import_host__throw(void) {
    static const union bootlift_value values[2];
    bootlift_throw(tag, values);
}

void bootlift_import_host__nothing(void) {}

int main(void) {
    union bootlift_value result;
    CHECK(bootlift_instantiate() == BOOTLIFT_OK);
    tag = find("tag")->address;

    CHECK(call("grow_deeper", 0, NULL) == BOOTLIFT_TRAP_STACK_EXHAUSTED);
    CHECK(call("last_is_null", 0, &result) == BOOTLIFT_OK && result.i32 == 0);

    CHECK(call("throw_deeper", 0, NULL) == BOOTLIFT_TRAP_STACK_EXHAUSTED);
    CHECK(call("nothing", 0, NULL) == BOOTLIFT_OK);
    puts("checked");
}
