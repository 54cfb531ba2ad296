/* The shared heap: good-fit allocation from mapped regions, in constant time.

   Free blocks are in lists by size class, 16 classes to each power of two, and two levels of bitmaps find
   the first class that fits. A freed block merges with its free neighbours at once, so memory freed in one
   size serves any other. When use has fallen far below its peak, free pages go back to the system. */
#include <errno.h>
#include <sys/mman.h>

#include "system/malloc/heap.h"
#include "system/system.h"
#include "system/unix/kernel.h"

enum {
    COLUMN_BITS = 4,
    COLUMNS = 1 << COLUMN_BITS,
    ROWS = 20, /* enough for a block of LARGEST_REGION */
    FIRST_REGION = 1 << 20,
    LARGEST_REGION = 64 << 20,
    SMALLEST_TRIMMED = 64 << 10,
    FIRST_TRIM_SLACK = 4 << 20,
    LARGEST_TRIM_SLACK = 64 << 20,
};

static struct {
    uint32_t rows_in_use, columns_in_use[ROWS];
    struct block *lists[ROWS * COLUMNS];
    size_t mapped, used;
    size_t peak;       /* of `used`, since the last trim */
    size_t trim_slack; /* grows with each trim, so that a program that breathes stops paying for it */
} heap;

/* The low bits of a size that its class ignores. The first two rows have a class for every size. */
static inline int class_shift(size_t size) {
    return 63 - __builtin_clzll(size | COLUMNS * GRAIN) - COLUMN_BITS;
}

static inline unsigned class_of(size_t size) {
    int shift = class_shift(size);
    return (shift - __builtin_ctz(GRAIN)) * COLUMNS + (size >> shift);
}

static inline void set_free_size(struct block *block, size_t size) {
    block->header = size | FREE;
    ((size_t *)block_at(block, size))[-1] = size;
}

static inline void insert(struct block *block, size_t size) {
    unsigned class = class_of(size);
    struct block *next = heap.lists[class];
    set_free_size(block, size);
    block->next = next;
    block->previous = NULL;
    heap.lists[class] = block;
    if (next) {
        next->previous = block;
    } else {
        heap.columns_in_use[class / COLUMNS] |= 1U << class % COLUMNS;
        heap.rows_in_use |= 1U << class / COLUMNS;
    }
}

static inline void detach(struct block *block) {
    struct block *next = block->next, *previous = block->previous;
    if (next)
        next->previous = previous;
    if (previous) {
        previous->next = next;
        return;
    }
    unsigned class = class_of(block_size(block));
    heap.lists[class] = next;
    if (!next && !(heap.columns_in_use[class / COLUMNS] &= ~(1U << class % COLUMNS)))
        heap.rows_in_use &= ~(1U << class / COLUMNS);
}

static inline struct block *find_fit(size_t size) {
    unsigned class = class_of(size);
    struct block *first = heap.lists[class];
    if (first && block_size(first) >= size)
        return first;
    unsigned row = class / COLUMNS, columns = heap.columns_in_use[row] & (~1U << class % COLUMNS);
    if (!columns) {
        unsigned rows = heap.rows_in_use & (~1U << row);
        if (!rows)
            return NULL;
        row = __builtin_ctz(rows);
        columns = heap.columns_in_use[row];
    }
    return heap.lists[row * COLUMNS + __builtin_ctz(columns)];
}

/* Each region is as large as all before it, up to a limit, or as large as the system allows. It starts with
   padding that aligns its first block, and ends with an empty block that is never free. */
static __attribute__((noinline)) struct block *add_region(size_t needed) {
    size_t least = round_up(needed + 2 * HEADER_SIZE, FIRST_REGION);
    size_t size = heap.mapped < LARGEST_REGION ? heap.mapped : LARGEST_REGION;
    for (;; size /= 2) {
        size = size < least ? least : round_up(size, PAGE_SIZE);
        long address = KERNEL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (!is_failure(address)) {
            struct block *block = (struct block *)(address + GRAIN - HEADER_SIZE);
            heap.mapped += size;
            insert(block, size - GRAIN);
            block_at(block, size - GRAIN)->header = FOLLOWS_FREE;
            return block;
        }
        if (size == least)
            return NULL;
    }
}

/* Takes the first `wanted` bytes of a free block, or all of it if too little would be left. Returns how many
   it took; the caller writes their header. */
static inline size_t claim(struct block *block, size_t wanted) {
    size_t size = block_size(block);
    detach(block);
    if (size >= wanted + SMALLEST_BLOCK) {
        insert(block_at(block, wanted), size - wanted);
        size = wanted;
    } else {
        block_at(block, size)->header &= ~(size_t)FOLLOWS_FREE;
    }
    heap.used += size;
    if (heap.used > heap.peak)
        heap.peak = heap.used;
    return size;
}

struct block *__heap_take(size_t least, size_t most) {
    struct block *block = find_fit(least);
    if (!block && !(block = add_region(least)))
        return NULL;
    block->header = claim(block, most);
    return block;
}

size_t __heap_idle_bytes(void) {
    return heap.peak - heap.used;
}

int __heap_trim(void) {
    int found = 0;
    for (unsigned class = class_of(SMALLEST_TRIMMED); class < ROWS * COLUMNS; class++) {
        for (struct block *block = heap.lists[class]; block; block = block->next) {
            uintptr_t start = round_up((uintptr_t)(block + 1), PAGE_SIZE);
            uintptr_t end = ((uintptr_t)block + block_size(block) - sizeof(size_t)) & -(uintptr_t)PAGE_SIZE;
            KERNEL(madvise, (void *)start, end - start, UNWANTED_PAGES);
            found = 1;
        }
    }
    heap.peak = heap.used;
    return found;
}

static __attribute__((noinline)) void trim_and_relax(void) {
    __heap_trim();
    if (heap.trim_slack < LARGEST_TRIM_SLACK - FIRST_TRIM_SLACK)
        heap.trim_slack = heap.trim_slack * 2 + FIRST_TRIM_SLACK;
}

void __heap_give(struct block *block) {
    size_t header = block->header, size = block_size(block);
    struct block *after = block_at(block, size);
    if ((header & FREE) || (after->header & FOLLOWS_FREE))
        __abort_with("free: the block is already free\n");
    heap.used -= size;
    if (after->header & FREE) {
        detach(after);
        size += block_size(after);
    } else {
        after->header |= FOLLOWS_FREE;
    }
    if (header & FOLLOWS_FREE) {
        size_t size_before = ((size_t *)block)[-1];
        block->header = header | FREE;
        block = block_at(block, -size_before);
        detach(block);
        size += size_before;
    }
    insert(block, size);
    if (heap.peak > 2 * heap.used + FIRST_TRIM_SLACK + heap.trim_slack)
        trim_and_relax();
}

struct block *__heap_split(struct block *block, size_t size) {
    struct block *rest = block_at(block, size);
    rest->header = block_size(block) - size;
    block->header = size | (block->header & FOLLOWS_FREE);
    return rest;
}

int __heap_resize(struct block *block, size_t size) {
    size_t old_size = block_size(block);
    if (size <= old_size) {
        if (old_size - size >= SMALLEST_BLOCK)
            __heap_give(__heap_split(block, size));
        return 1;
    }
    struct block *after = block_at(block, old_size);
    if (!(after->header & FREE) || old_size + block_size(after) < size)
        return 0;
    block->header += claim(after, size - old_size);
    return 1;
}
