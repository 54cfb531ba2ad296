/* The linear memory.
 *
 * Code adds a 32-bit address and a 32-bit offset to the base, and checks nothing. So all that such a sum can
 * reach is reserved, and only the memory's present size is accessible.
 */
#include <string.h>
#include <sys/mman.h>

#include "wasm/module.h"

#define WASM_PAGE_BYTES ((uint64_t)1 << 16)
#define MAX_PAGES ((uint64_t)1 << 16)
/* The last page is for the bytes of an access that starts at the highest sum. */
#define RESERVED_BYTES ((2 * MAX_PAGES + 1) * WASM_PAGE_BYTES)

uint8_t *bootlift_memory;
uint64_t bootlift_memory_size;

static bool grow(uint64_t pages) {
    uint64_t maximum = __wasm_module.memory->maximum < MAX_PAGES ? __wasm_module.memory->maximum : MAX_PAGES;
    if (pages > maximum - bootlift_memory_size / WASM_PAGE_BYTES)
        return false;
    uint64_t bytes = pages * WASM_PAGE_BYTES;
    if (bytes && mprotect(bootlift_memory + bootlift_memory_size, bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    bootlift_memory_size += bytes;
    return true;
}

enum bootlift_status __wasm_memory_create(void) {
    if (!limits_suit(*__wasm_module.memory, *__wasm_module.memory_type))
        return BOOTLIFT_ERROR_IMPORT_LIMITS;
    /* Only a hint, since MAP_FIXED would replace whatever the program already has there. */
    void *wanted = (void *)__wasm_module.fixed_base;
    void *base = mmap(wanted, RESERVED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        return BOOTLIFT_ERROR_RESERVE_MEMORY;
    if (wanted && base != wanted) {
        munmap(base, RESERVED_BYTES);
        return BOOTLIFT_ERROR_RESERVE_MEMORY;
    }
    bootlift_memory = base;
    return grow(__wasm_module.memory->size) ? BOOTLIFT_OK : BOOTLIFT_ERROR_OUT_OF_MEMORY;
}

bool __wasm_memory_reserves(uintptr_t address) {
    return bootlift_memory && address - (uintptr_t)bootlift_memory < RESERVED_BYTES;
}

uint32_t __wasm_memory_grow(uint32_t pages) {
    uint32_t before = (uint32_t)(bootlift_memory_size / WASM_PAGE_BYTES);
    return grow(pages) ? before : WASM_GROW_FAILED;
}

int __wasm_memory_copy(uint32_t to, uint32_t from, uint32_t count) {
    if (is_outside(to > from ? to : from, count, bootlift_memory_size))
        return 1;
    memmove(bootlift_memory + to, bootlift_memory + from, count);
    return 0;
}

int __wasm_memory_fill(uint32_t to, uint32_t byte, uint32_t count) {
    if (is_outside(to, count, bootlift_memory_size))
        return 1;
    memset(bootlift_memory + to, (uint8_t)byte, count);
    return 0;
}

int __wasm_memory_init(uint32_t to, uint32_t from, uint32_t count, const uint8_t *segment, uint32_t length) {
    if (is_outside(to, count, bootlift_memory_size) || is_outside(from, count, length))
        return 1;
    if (count)
        memcpy(bootlift_memory + to, segment + from, count);
    return 0;
}

int __wasm_memory_load(const uint8_t *runs, uint32_t count) {
    while (count--) {
        struct {
            uint32_t address, length;
        } run;
        memcpy(&run, runs, sizeof run);
        memcpy(bootlift_memory + run.address, runs + sizeof run, run.length);
        runs += sizeof run + run.length;
    }
    return 0;
}
