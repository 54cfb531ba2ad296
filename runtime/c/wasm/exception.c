/* The exception that is being thrown, and those that references keep.
 *
 * Throwing and catching only write and read `__wasm_thrown`. An object is made when a handler asks for an
 * exnref, and a collector frees those that nothing can reach. Its roots are the module's globals and tables,
 * and the holders: wherever lifted code puts an exnref in a local or leaves one on the operand stack, it gives
 * it to a holder, which is the address of a byte in its own frame. No frame says when it ends. A holder keeps
 * its last exception until another frame has the same address, so the stack's size bounds their number.
 */
#include <stdlib.h>
#include <string.h>

#include "wasm/module.h"

/* The least work between two collections, in exceptions made. */
#define MIN_ALLOWANCE 256
#define FIRST_HOLDER_CAPACITY 64

struct exception {
    struct exception *older;
    /* Null unless it is marked. Then it leads to the next one whose values are yet to be seen, or to itself. */
    struct exception *mark;
    const struct bootlift_tag *tag;
    union bootlift_value values[];
};

struct holder {
    uintptr_t address;
    bootlift_ref exception;
};

/* One of the two is null. */
struct root {
    struct root *next;
    const bootlift_ref *global;
    const struct bootlift_table *table;
};

struct __wasm_thrown __wasm_thrown;

static struct exception *newest, *unscanned;
static size_t allowance = MIN_ALLOWANCE;
static struct root *roots;

/* A hash table that is at most half full. Its capacity is a power of two. */
static struct {
    struct holder *entries;
    size_t count, capacity;
} holders;

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        bootlift_raise(BOOTLIFT_ERROR_OUT_OF_MEMORY);
    return memory;
}

static size_t payload_bytes(const struct bootlift_tag *tag) {
    return strlen(tag->params) * sizeof(union bootlift_value);
}

static struct holder *find_holder(uintptr_t address) {
    for (size_t at = (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> 32);; at++) {
        struct holder *holder = &holders.entries[at & (holders.capacity - 1)];
        if (holder->address == address || !holder->address)
            return holder;
    }
}

static void grow_holders(void) {
    __wasm_need_stack();
    struct holder *old = holders.entries;
    size_t old_capacity = holders.capacity, capacity = old ? 2 * old_capacity : FIRST_HOLDER_CAPACITY;
    holders.entries = allocate(capacity, sizeof *old);
    holders.capacity = capacity;
    for (size_t at = 0; at < old_capacity; at++)
        if (old[at].address)
            *find_holder(old[at].address) = old[at];
    free(old);
}

void __wasm_exception_hold(const void *place, bootlift_ref exception) {
    uintptr_t address = (uintptr_t)place;
    if (2 * holders.count >= holders.capacity)
        grow_holders();
    struct holder *holder = find_holder(address);
    holders.count += !holder->address;
    *holder = (struct holder){address, exception};
}

void __wasm_exception_root(const bootlift_ref *global, const struct bootlift_table *table) {
    struct root *root = allocate(1, sizeof *root);
    *root = (struct root){roots, global, table};
    roots = root;
}

static void mark(bootlift_ref reference) {
    struct exception *exception = (struct exception *)reference;
    if (exception && !exception->mark) {
        exception->mark = unscanned ? unscanned : exception;
        unscanned = exception;
    }
}

static void mark_payload(const struct bootlift_tag *tag, const union bootlift_value *values) {
    for (size_t nth = 0; tag->params[nth]; nth++)
        if (tag->params[nth] == BOOTLIFT_EXNREF)
            mark(values[nth].ref);
}

/* Gives the number of places that it has looked at. */
static size_t mark_roots(void) {
    size_t places = holders.capacity;
    mark_payload(__wasm_thrown.tag, __wasm_thrown.values);
    for (size_t at = 0; at < holders.capacity; at++)
        mark(holders.entries[at].exception);
    for (const struct root *root = roots; root; root = root->next, places++) {
        if (root->global)
            mark(*root->global);
        for (size_t at = 0; root->table && at < root->table->limits.size; at++, places++)
            mark(root->table->elements[at].address);
    }
    return places;
}

/* The next collection waits in proportion to this one's work, which keeps the time linear. */
static void collect(void) {
    allowance = MIN_ALLOWANCE + mark_roots() / 4;
    while (unscanned) {
        struct exception *exception = unscanned;
        unscanned = exception->mark == exception ? NULL : exception->mark;
        mark_payload(exception->tag, exception->values);
        allowance++;
    }
    for (struct exception **link = &newest; *link;) {
        struct exception *exception = *link;
        if (exception->mark) {
            exception->mark = NULL;
            link = &exception->older;
        } else {
            *link = exception->older;
            free(exception);
        }
    }
}

bootlift_ref __wasm_exception_keep(void) {
    __wasm_need_stack();
    if (--allowance == 0)
        collect();
    size_t bytes = payload_bytes(__wasm_thrown.tag);
    struct exception *exception = allocate(1, sizeof *exception + bytes);
    exception->older = newest;
    exception->tag = __wasm_thrown.tag;
    memcpy(exception->values, __wasm_thrown.values, bytes);
    newest = exception;
    return (bootlift_ref)exception;
}

int __wasm_exception_resume(bootlift_ref reference) {
    const struct exception *exception = (const struct exception *)reference;
    if (!exception)
        return 1;
    __wasm_thrown.tag = exception->tag;
    memcpy(__wasm_thrown.values, exception->values, payload_bytes(exception->tag));
    return 0;
}

void bootlift_throw(const struct bootlift_tag *tag, const union bootlift_value *values) {
    __wasm_thrown.tag = tag;
    if (*tag->params)
        memmove(__wasm_thrown.values, values, payload_bytes(tag));
    /* Last, since the stack may run out in those calls, and the next import to return would then throw. */
    __wasm_thrown.is_from_host = 1;
}

const struct bootlift_tag *bootlift_thrown(const union bootlift_value **values) {
    *values = __wasm_thrown.values;
    return __wasm_thrown.tag;
}
