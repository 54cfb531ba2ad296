/* The linear memories.
 *
 * In a guarded memory, code adds a 32-bit address and a 32-bit offset to the base, and checks nothing. So all
 * that such a sum can reach is reserved, and only the present size is accessible. Any other memory takes
 * little more address space than its size, and moves when it outgrows that.
 */
#include <string.h>
#include <sys/mman.h>

#include "wasm/module.h"

#define WASM_PAGE_BYTES ((uint64_t)1 << 16)
#define MAX_PAGES ((uint64_t)1 << 16)
/* More than any system gives, and few enough that no count of bytes overflows. */
#define MAX_PAGES_64 (SIZE_MAX / 2 / WASM_PAGE_BYTES)
/* The last page is for the bytes of an access that starts at the highest sum. */
#define RESERVED_BYTES ((2 * MAX_PAGES + 1) * WASM_PAGE_BYTES)

/* A copy of the main memory's `bytes`. */
uint8_t *bootlift_memory;
uint64_t bootlift_memory_size;

static void *map(void *hint, uint64_t bytes, int protection) {
    return mmap(hint, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static void *enlarge(const struct __wasm_memory *memory, uint64_t capacity) {
#if defined __linux__ && defined MREMAP_MAYMOVE
    return mremap(memory->bytes.base, memory->capacity, capacity, MREMAP_MAYMOVE);
#else
    void *base = map(NULL, capacity, PROT_READ | PROT_WRITE);
    if (base != MAP_FAILED) {
        memcpy(base, memory->bytes.base, memory->bytes.size);
        munmap(memory->bytes.base, memory->capacity);
    }
    return base;
#endif
}

static bool set_capacity(struct __wasm_memory *memory, uint64_t pages) {
    uint64_t capacity = pages * WASM_PAGE_BYTES;
    void *base = memory->capacity ? enlarge(memory, capacity) : map(NULL, capacity, PROT_READ | PROT_WRITE);
    if (base == MAP_FAILED)
        return false;
    memory->bytes.base = base;
    memory->capacity = capacity;
    return true;
}

static bool is_guarded(const struct __wasm_memory *memory) {
    return __wasm_module.is_guarded && memory == __wasm_module.memories;
}

/* Makes the first `pages` accessible. */
static bool provide(struct __wasm_memory *memory, uint64_t pages) {
    uint64_t size = pages * WASM_PAGE_BYTES, added = size - memory->bytes.size;
    if (is_guarded(memory))
        return !added || !mprotect(memory->bytes.base + memory->bytes.size, added, PROT_READ | PROT_WRITE);
    if (memory->capacity && size <= memory->capacity)
        return true;
    /* Room to spare, if it is to be had, makes growing one page at a time take linear time. */
    return set_capacity(memory, pages + pages / 4 + 1) || set_capacity(memory, pages);
}

static struct bootlift_limits limits_of(const struct __wasm_memory *memory) {
    return memory->imported ? *memory->imported : memory->stated;
}

uint64_t __wasm_memory_grow(struct __wasm_memory *memory, uint64_t pages) {
    uint64_t before = memory->bytes.size / WASM_PAGE_BYTES;
    uint64_t addressable = memory->has_64_bit_addresses ? MAX_PAGES_64 : MAX_PAGES;
    if (pages > addressable - before || pages > limits_of(memory).maximum - before)
        return UINT64_MAX;
    if (!provide(memory, before + pages))
        return UINT64_MAX;
    memory->bytes.size += pages * WASM_PAGE_BYTES;
    bootlift_memory = __wasm_module.memories->bytes.base;
    bootlift_memory_size = __wasm_module.memories->bytes.size;
    return before;
}

static bool reserve(struct __wasm_memory *memory) {
    /* Only a hint, since MAP_FIXED would replace whatever the program already has there. */
    void *wanted = (void *)__wasm_module.fixed_base;
    void *base = map(wanted, RESERVED_BYTES, PROT_NONE);
    if (base == MAP_FAILED)
        return false;
    if (wanted && base != wanted) {
        munmap(base, RESERVED_BYTES);
        return false;
    }
    memory->bytes.base = base;
    memory->capacity = RESERVED_BYTES;
    return true;
}

enum bootlift_status __wasm_memory_create(void) {
    for (uint32_t nth = 0; nth < __wasm_module.memory_count; nth++) {
        struct __wasm_memory *memory = &__wasm_module.memories[nth];
        if (!limits_suit(limits_of(memory), memory->stated))
            return BOOTLIFT_ERROR_IMPORT_LIMITS;
        if (is_guarded(memory) && !reserve(memory))
            return BOOTLIFT_ERROR_RESERVE_MEMORY;
        if (__wasm_memory_grow(memory, limits_of(memory).size) == UINT64_MAX)
            return BOOTLIFT_ERROR_OUT_OF_MEMORY;
    }
    return BOOTLIFT_OK;
}

/* An address well within the memory is no fault's: macOS can give a sent signal that of an old one. */
bool __wasm_memory_reserves(uintptr_t address) {
    enum { WIDEST_ACCESS = 64 };
    uint64_t offset = address - (uintptr_t)bootlift_memory;
    return __wasm_module.is_guarded && bootlift_memory && offset < RESERVED_BYTES &&
           offset + WIDEST_ACCESS >= bootlift_memory_size;
}

static bool holds(const struct __wasm_memory *memory, uint64_t start, uint64_t count) {
    return count <= memory->bytes.size && start <= memory->bytes.size - count;
}

int __wasm_memory_copy_any(const struct __wasm_memory *memory, const struct __wasm_memory *source,
                           uint64_t to, uint64_t from, uint64_t count) {
    if (!holds(memory, to, count) || !holds(source, from, count))
        return 1;
    memmove(memory->bytes.base + to, source->bytes.base + from, count);
    return 0;
}

int __wasm_memory_fill_any(const struct __wasm_memory *memory, uint64_t to, uint32_t byte, uint64_t count) {
    if (!holds(memory, to, count))
        return 1;
    memset(memory->bytes.base + to, (uint8_t)byte, count);
    return 0;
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

int __wasm_memory_init(const struct __wasm_memory *memory, uint64_t to, uint32_t from, uint32_t count,
                       const uint8_t *segment, uint32_t length) {
    if (!holds(memory, to, count) || is_outside(from, count, length))
        return 1;
    if (count)
        memcpy(memory->bytes.base + to, segment + from, count);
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
