/* Tables that can change. The lifter makes constant data of the others. */
#include <stdlib.h>
#include <string.h>

#include "wasm/module.h"

#define MAX_ELEMENTS 10000000

static struct __wasm_element element_for(const struct bootlift_table *table, bootlift_ref value) {
    return table->funcrefs ? table->funcrefs[value] : (struct __wasm_element){.address = value};
}

static void fill(struct bootlift_table *table, uint64_t to, bootlift_ref value, uint32_t count) {
    struct __wasm_element element = element_for(table, value);
    for (uint32_t at = 0; at < count; at++)
        table->elements[to + at] = element;
}

/* Storage comes in powers of two, so that growing one element at a time takes linear time. */
static size_t capacity_for(uint64_t size) {
    size_t capacity = 1;
    while (capacity < size)
        capacity *= 2;
    return capacity;
}

int __wasm_table_create(struct bootlift_table *table, uint64_t size, uint64_t maximum,
                        const struct __wasm_element *funcrefs) {
    if (!limits_suit(table->limits, (struct bootlift_limits){size, maximum}))
        bootlift_raise(BOOTLIFT_ERROR_IMPORT_LIMITS);
    /* One table may be imported twice. */
    if (!table->elements && table->limits.size <= MAX_ELEMENTS)
        table->elements = calloc(capacity_for(table->limits.size), sizeof *table->elements);
    if (!table->elements)
        bootlift_raise(BOOTLIFT_ERROR_OUT_OF_MEMORY);
    table->funcrefs = funcrefs;
    return 0;
}

uint32_t __wasm_table_grow(struct bootlift_table *table, bootlift_ref value, uint32_t count) {
    uint64_t before = table->limits.size, after = before + count;
    if (after > table->limits.maximum || after > MAX_ELEMENTS)
        return WASM_GROW_FAILED;
    if (after > capacity_for(before)) {
        __wasm_need_stack();
        struct __wasm_element *elements = realloc(table->elements, capacity_for(after) * sizeof *elements);
        if (!elements)
            return WASM_GROW_FAILED;
        table->elements = elements;
    }
    /* In this order, a stack that runs out leaves no element unset. */
    fill(table, before, value, count);
    table->limits.size = after;
    return (uint32_t)before;
}

int __wasm_table_copy(struct bootlift_table *table, const struct bootlift_table *source, uint32_t to,
                      uint32_t from, uint32_t count) {
    if (is_outside(to, count, table->limits.size) || is_outside(from, count, source->limits.size))
        return 1;
    memmove(table->elements + to, source->elements + from, count * sizeof *table->elements);
    return 0;
}

int __wasm_table_fill(struct bootlift_table *table, uint32_t to, bootlift_ref value, uint32_t count) {
    if (is_outside(to, count, table->limits.size))
        return 1;
    fill(table, to, value, count);
    return 0;
}

int __wasm_table_init(struct bootlift_table *table, uint32_t to, uint32_t from, uint32_t count,
                      const bootlift_ref *segment, uint32_t length) {
    if (is_outside(to, count, table->limits.size) || is_outside(from, count, length))
        return 1;
    for (uint32_t at = 0; at < count; at++)
        table->elements[to + at] = element_for(table, segment[from + at]);
    return 0;
}

enum bootlift_status bootlift_table_get(const struct bootlift_export *export, uint32_t index,
                                        bootlift_ref *value) {
    const struct bootlift_table *table = export->address;
    if (!table->elements)
        return BOOTLIFT_ERROR_NOT_INSTANTIATED;
    if (index >= table->limits.size)
        return BOOTLIFT_TRAP_TABLE_BOUNDS;
    *value = table->funcrefs ? table->elements[index].reference : table->elements[index].address;
    return BOOTLIFT_OK;
}

enum bootlift_status bootlift_table_set(const struct bootlift_export *export, uint32_t index,
                                        bootlift_ref value) {
    struct bootlift_table *table = export->address;
    if (!table->elements)
        return BOOTLIFT_ERROR_NOT_INSTANTIATED;
    return __wasm_table_fill(table, index, value, 1) ? BOOTLIFT_TRAP_TABLE_BOUNDS : BOOTLIFT_OK;
}
