/* malloc and its relatives. Small blocks come from the thread's own cache, without a lock; middling ones
   from the shared heap; and large ones are mappings of their own, which grow without being copied and go
   back to the system when freed. */
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>

#include "system/malloc/heap.h"
#include "system/system.h"
#include "system/unix/thread.h"

#define LARGEST_REQUEST ((size_t)PTRDIFF_MAX / 2)

enum {
    LARGEST_LIST = 16 << 10, /* bytes in one list of a cache */
    REFILL_BYTES = 2 << 10,
    SMALLEST_MAPPED = 256 << 10,
    MOST_MAPPINGS = 8192, /* Linux allows a process 65,530 of all kinds */
};

/* A program that frees a mapping tends to want that size again, and fresh pages are slow. So sizes up to
   the largest freed so far come from the heap. */
static size_t largest_freed_mapping;
static size_t mapping_count;

static inline size_t size_for(size_t request) {
    size_t size = round_up(request + HEADER_SIZE, GRAIN);
    return size < SMALLEST_BLOCK ? SMALLEST_BLOCK : size;
}

static int may_be_mapped(size_t size) {
    return size >= HEAP_LIMIT ||
           (size >= SMALLEST_MAPPED && __atomic_load_n(&mapping_count, __ATOMIC_RELAXED) < MOST_MAPPINGS);
}

static int exceeds_freed_mappings(size_t size) {
    return size > __atomic_load_n(&largest_freed_mapping, __ATOMIC_RELAXED);
}

static int wants_mapping(size_t size) {
    return may_be_mapped(size) && exceeds_freed_mappings(size);
}

static void *out_of_memory(void) {
    errno = ENOMEM;
    return NULL;
}

/* In a mapped block, the header holds the size of the mapping, and the word before it says how far into the
   mapping the program's bytes start. */

static size_t *mapping_offset(struct block *block) {
    return (size_t *)block - 1;
}

static char *mapping_start(struct block *block) {
    return (char *)block_bytes(block) - *mapping_offset(block);
}

static void *mark_mapped(char *start, size_t size, size_t offset) {
    struct block *block = block_of(start + offset);
    block->header = size | MAPPED;
    *mapping_offset(block) = offset;
    return start + offset;
}

static void *allocate_mapped(size_t request, size_t alignment) {
    size_t size = round_up(request + alignment, PAGE_SIZE);
    long start = KERNEL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (is_failure(start))
        return out_of_memory();
    __atomic_fetch_add(&mapping_count, 1, __ATOMIC_RELAXED);
    return mark_mapped((char *)start, size, round_up(start + GRAIN, alignment) - start);
}

static void *resize_mapped(struct block *block, size_t request) {
    size_t offset = *mapping_offset(block), size = round_up(request + offset, PAGE_SIZE);
    if (size == block_size(block))
        return block_bytes(block);
    long start = remap(mapping_start(block), block_size(block), size);
    return is_failure(start) ? out_of_memory() : mark_mapped((char *)start, size, offset);
}

static void free_mapped(struct block *block) {
    size_t size = block_size(block);
    if (size < HEAP_LIMIT && exceeds_freed_mappings(size))
        __atomic_store_n(&largest_freed_mapping, size, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&mapping_count, 1, __ATOMIC_RELAXED);
    KERNEL(munmap, mapping_start(block), size);
}

static inline struct cache_list *cache_list(size_t size) {
    return &current_thread()->cache.lists[size / GRAIN];
}

/* Takes a run of blocks from the heap at once, lists them in the order of their addresses, and returns the
   last, which has any bytes that are left over. The list is empty. */
static struct block *refill(struct cache_list *list, size_t size) {
    struct block *block = __heap_take(size, REFILL_BYTES / size * size);
    if (!block)
        return NULL;
    struct block **link = &list->first;
    while (block_size(block) >= 2 * size) {
        *link = block;
        link = &block->next;
        list->bytes += size;
        block = __heap_split(block, size);
    }
    *link = NULL;
    return block;
}

static __attribute__((noinline)) void *allocate_uncached(size_t request) {
    if (request > LARGEST_REQUEST)
        return out_of_memory();
    size_t size = size_for(request);
    if (wants_mapping(size))
        return allocate_mapped(request, GRAIN);
    __lock(HEAP_LOCK);
    struct block *block = size <= LARGEST_CACHED ? refill(cache_list(size), size) : __heap_take(size, size);
    __unlock(HEAP_LOCK);
    return block ? block_bytes(block) : out_of_memory();
}

void *malloc(size_t request) {
    if (request > LARGEST_CACHED - HEADER_SIZE)
        return allocate_uncached(request);
    size_t size = size_for(request);
    struct cache_list *list = cache_list(size);
    struct block *block = list->first;
    if (!block)
        return allocate_uncached(request);
    list->first = block->next;
    list->bytes -= size;
    return block_bytes(block);
}

static __attribute__((noinline)) void shorten_list(struct cache_list *list, size_t bytes) {
    __lock(HEAP_LOCK);
    while (list->bytes > bytes) {
        struct block *block = list->first;
        list->first = block->next;
        list->bytes -= block_size(block);
        __heap_give(block);
    }
    __unlock(HEAP_LOCK);
}

void __empty_block_cache(void) {
    for (size_t size = SMALLEST_BLOCK; size <= LARGEST_CACHED; size += GRAIN)
        if (cache_list(size)->first)
            shorten_list(cache_list(size), 0);
}

static __attribute__((noinline)) void free_uncached(struct block *block) {
    if (block->header & MAPPED) {
        free_mapped(block);
        return;
    }
    __lock(HEAP_LOCK);
    __heap_give(block);
    __unlock(HEAP_LOCK);
}

void free(void *bytes) {
    if (!bytes)
        return;
    struct block *block = block_of(bytes);
    size_t size = block_size(block);
    if (size > LARGEST_CACHED) {
        free_uncached(block);
        return;
    }
    struct cache_list *list = cache_list(size);
    if (list->first == block)
        __abort_with("free: the block is already free\n");
    block->next = list->first;
    list->first = block;
    if ((list->bytes += size) > LARGEST_LIST)
        shorten_list(list, LARGEST_LIST / 2);
}

static inline size_t usable_size(struct block *block) {
    return block_size(block) - (block->header & MAPPED ? *mapping_offset(block) : HEADER_SIZE);
}

size_t malloc_usable_size(void *bytes) {
    return bytes ? usable_size(block_of(bytes)) : 0;
}

/* Swaps the whole pages for fresh ones, which take no memory until they are written. */
static void *clear_without_touching(char *bytes, size_t size) {
    char *first = (char *)round_up((uintptr_t)bytes, PAGE_SIZE);
    size_t whole = (bytes + size - first) & -(size_t)PAGE_SIZE;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    if (is_failure(KERNEL(mmap, first, whole, PROT_READ | PROT_WRITE, flags, -1, 0)))
        return memset(bytes, 0, size);
    memset(first + whole, 0, bytes + size - (first + whole));
    return memset(bytes, 0, first - bytes);
}

/* Pages that were in use a moment ago are quicker to clear than to get afresh. */
static void *allocate_large_zeroed(size_t request) {
    size_t size = size_for(request);
    if (wants_mapping(size))
        return allocate_mapped(request, GRAIN);
    __lock(HEAP_LOCK);
    int is_reused = __heap_idle_bytes() >= size / 2;
    struct block *block = __heap_take(size, size);
    __unlock(HEAP_LOCK);
    if (!block)
        return out_of_memory();
    return is_reused ? memset(block_bytes(block), 0, request)
                     : clear_without_touching(block_bytes(block), request);
}

void *calloc(size_t count, size_t each) {
    size_t request;
    if (__builtin_mul_overflow(count, each, &request) || request > LARGEST_REQUEST)
        return out_of_memory();
    if (request >= SMALLEST_MAPPED)
        return allocate_large_zeroed(request);
    void *bytes = malloc(request);
    return bytes ? memset(bytes, 0, request) : NULL;
}

static int resize_in_heap(struct block *block, size_t size) {
    if (size <= block_size(block) && block_size(block) - size < SMALLEST_BLOCK)
        return 1;
    /* Moving a small block through the cache is quicker, and leaves no crumbs in the heap. */
    if (size >= HEAP_LIMIT || (size <= LARGEST_CACHED && block_size(block) <= LARGEST_CACHED))
        return 0;
    __lock(HEAP_LOCK);
    int resized = __heap_resize(block, size);
    __unlock(HEAP_LOCK);
    return resized;
}

static inline void *move(void *bytes, size_t request) {
    void *moved = malloc(request);
    if (!moved)
        return NULL;
    size_t old_request = usable_size(block_of(bytes));
    memcpy(moved, bytes, old_request < request ? old_request : request);
    free(bytes);
    return moved;
}

void *realloc(void *bytes, size_t request) {
    if (!bytes)
        return malloc(request);
    if (!request) {
        free(bytes);
        return NULL;
    }
    if (request > LARGEST_REQUEST)
        return out_of_memory();
    struct block *block = block_of(bytes);
    if (!(block->header & MAPPED))
        return resize_in_heap(block, size_for(request)) ? bytes : move(bytes, request);
    /* What a mapping leaves as it shrinks is a gap, which keeps it from counting as one with its neighbours. */
    void *moved = may_be_mapped(size_for(request)) ? NULL : move(bytes, request);
    return moved ? moved : resize_mapped(block, request);
}

void *reallocarray(void *bytes, size_t count, size_t each) {
    size_t request;
    return __builtin_mul_overflow(count, each, &request) ? out_of_memory() : realloc(bytes, request);
}

/* Takes a padded block, and gives back what lies before and after the aligned part. */
static struct block *take_aligned(size_t size, size_t padded, size_t alignment) {
    struct block *block = __heap_take(padded, padded);
    if (!block)
        return NULL;
    uintptr_t start = (uintptr_t)block_bytes(block);
    if (start & (alignment - 1)) {
        struct block *before = block;
        block = __heap_split(before, round_up(start + SMALLEST_BLOCK, alignment) - start);
        __heap_give(before);
    }
    __heap_resize(block, size);
    return block;
}

static int is_power_of_two(size_t value) {
    return value && !(value & (value - 1));
}

void *aligned_alloc(size_t alignment, size_t request) {
    if (!is_power_of_two(alignment)) {
        errno = EINVAL;
        return NULL;
    }
    if (alignment <= GRAIN)
        return malloc(request);
    if (request > LARGEST_REQUEST || alignment > LARGEST_REQUEST)
        return out_of_memory();
    size_t size = size_for(request), padded = size + alignment + SMALLEST_BLOCK;
    if (wants_mapping(padded))
        return allocate_mapped(request, alignment);
    __lock(HEAP_LOCK);
    struct block *block = take_aligned(size, padded, alignment);
    __unlock(HEAP_LOCK);
    return block ? block_bytes(block) : out_of_memory();
}

void *memalign(size_t alignment, size_t request) {
    return aligned_alloc(alignment ? alignment : GRAIN, request);
}

void *valloc(size_t request) {
    return aligned_alloc(PAGE_SIZE, request);
}

int posix_memalign(void **result, size_t alignment, size_t request) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *bytes = aligned_alloc(alignment, request);
    if (!bytes)
        return ENOMEM;
    *result = bytes;
    return 0;
}

int malloc_trim(size_t unused_padding) {
    __empty_block_cache();
    __lock(HEAP_LOCK);
    int found = __heap_trim();
    __unlock(HEAP_LOCK);
    return found;
}
