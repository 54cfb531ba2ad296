/* Exceptions between host.wat and C: tags in both directions, and calls back into the module. */
#include "check.h"

enum { SWALLOW = 1, PASS_ON, TRAP_THEN_THROW };

struct bootlift_tag bootlift_import_host__tag;

void bootlift_import_host__throw(uint32_t number) {
    bootlift_throw(&bootlift_import_host__tag, (union bootlift_value[]){{.i32 = number}, {.f64 = 2.5}});
}

uint32_t bootlift_import_host__reenter(uint32_t plan) {
    if (plan == TRAP_THEN_THROW)
        CHECK(call("trap", 0, NULL) == BOOTLIFT_TRAP_UNREACHABLE);
    CHECK(call("throw", 40 + plan, NULL) == BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION);
    const union bootlift_value *values;
    const struct bootlift_tag *tag = bootlift_thrown(&values);
    CHECK(tag == find("own")->address && values[0].i64 == 40 + plan);
    if (plan != SWALLOW)
        bootlift_throw(tag, values);
    return 5;
}

int main(void) {
    union bootlift_value result;
    const union bootlift_value *values;
    CHECK(bootlift_instantiate() == BOOTLIFT_OK);
    CHECK(strcmp(bootlift_import_host__tag.params, "iF") == 0);
    CHECK(find("own")->kind == BOOTLIFT_TAG && strcmp(find("own")->params, "I") == 0);
    CHECK(find("kept")->results[0] == BOOTLIFT_EXNREF);

    CHECK(call("rethrow", 0, NULL) == BOOTLIFT_TRAP_NULL_REFERENCE);
    for (uint32_t way = 0; way < 3; way++)
        CHECK(call("catch", way, &result) == BOOTLIFT_OK && result.i32 == 10 * way + 12);
    CHECK(call("catch", 3, &result) == BOOTLIFT_OK && result.i32 == UINT32_MAX);

    CHECK(call("around", SWALLOW, &result) == BOOTLIFT_OK && result.i32 == 1005);
    CHECK(call("around", PASS_ON, &result) == BOOTLIFT_OK && result.i32 == 40 + PASS_ON);
    CHECK(call("around", TRAP_THEN_THROW, &result) == BOOTLIFT_OK && result.i32 == 40 + TRAP_THEN_THROW);

    CHECK(call("rethrow", 0, NULL) == BOOTLIFT_TRAP_UNCAUGHT_EXCEPTION);
    CHECK(bootlift_thrown(&values) == &bootlift_import_host__tag && values[0].i32 == 30 && values[1].f64 == 2.5);
    puts("checked");
}
