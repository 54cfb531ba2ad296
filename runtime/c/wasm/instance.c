/* Making the instance, and finding and calling its exports. */
#include <string.h>

#include "wasm/module.h"

static bool is_started;
static enum bootlift_status outcome = BOOTLIFT_ERROR_NOT_INSTANTIATED;

static void touch_stack(void) {
    volatile char room[16 << 10];
    room[0] = 0;
    (void)room[0];
}

void __wasm_need_stack(void) {
    /* Were it inlined, the room would be used up. */
    static void (*volatile touch)(void) = touch_stack;
    touch();
}

enum bootlift_status bootlift_instantiate(void) {
    if (is_started)
        return outcome;
    is_started = true;
    /* While the start function runs, an import may call back into the module. */
    outcome = __wasm_memory_create();
    if (outcome == BOOTLIFT_OK)
        outcome = __wasm_run(__wasm_module.initialize, NULL, NULL, NULL);
    return outcome;
}

static int compare_name(const char *name, size_t length, const struct bootlift_export *export) {
    int order = memcmp(name, export->name, length < export->name_length ? length : export->name_length);
    return order ? order : (length > export->name_length) - (length < export->name_length);
}

const struct bootlift_export *bootlift_find(const char *name, size_t length) {
    size_t low = 0, high = __wasm_module.export_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = compare_name(name, length, &__wasm_module.exports[middle]);
        if (order == 0)
            return &__wasm_module.exports[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

enum bootlift_status bootlift_call(const struct bootlift_export *function,
                                   const union bootlift_value *arguments, union bootlift_value *results) {
    if (outcome != BOOTLIFT_OK)
        return BOOTLIFT_ERROR_NOT_INSTANTIATED;
    if (!function || function->kind != BOOTLIFT_FUNCTION)
        return BOOTLIFT_ERROR_NOT_A_FUNCTION;
    return __wasm_run(function->adapter, function->address, arguments, results);
}
