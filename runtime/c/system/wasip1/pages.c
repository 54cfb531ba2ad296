/* Anonymous mappings, made of the pages that memory.grow gives. Memory never shrinks, so unmapped pages are
   kept for the next mapping that fits. */
#include <stdbool.h>
#include <sys/mman.h>

#include "system/unix/kernel.h"
#include "system/wasip1/instructions.h"

enum { MOST_PAGES = 65536, BITS = 32 };

static uint32_t unmapped[MOST_PAGES / BITS];

static bool is_unmapped(size_t page) {
    return unmapped[page / BITS] >> page % BITS & 1;
}

static size_t pages_for(size_t size) {
    return size / PAGE_SIZE + (size % PAGE_SIZE != 0);
}

/* The first of `count` unmapped pages in a row, or else of those that end the memory. */
static size_t find_pages(size_t count) {
    size_t first = 0;
    for (size_t page = 0, end = __wasm32_memory_size(); page < end && page - first < count; page++) {
        if (!unmapped[page / BITS] && (page | (BITS - 1)) < end)
            page |= BITS - 1;
        if (!is_unmapped(page))
            first = page + 1;
    }
    return first;
}

/* Maps the pages as zeros, if each is unmapped or can be added. */
static bool take_pages(size_t first, size_t count) {
    size_t end = __wasm32_memory_size(), reused = end - first < count ? end - first : count;
    for (size_t page = first; page < first + reused; page++)
        if (!is_unmapped(page))
            return false;
    /* The last page stays out, so that the end of every mapping has an address. */
    if (first + count >= MOST_PAGES || (reused < count && __wasm32_memory_grow(count - reused) == SIZE_MAX))
        return false;
    for (size_t page = first; page < first + reused; page++)
        unmapped[page / BITS] &= ~(1U << page % BITS);
    __wasm32_memory_fill((void *)(first * PAGE_SIZE), 0, reused * PAGE_SIZE);
    return true;
}

static long map(size_t size) {
    size_t first = find_pages(pages_for(size));
    return take_pages(first, pages_for(size)) ? (long)(first * PAGE_SIZE) : -ENOMEM;
}

long __wasi_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    if (!size || (flags & MAP_FIXED))
        return -EINVAL;
    return flags & MAP_ANONYMOUS ? map(size) : -ENODEV;
}

int __wasi_munmap(void *address, size_t size) {
    size_t first = (uintptr_t)address / PAGE_SIZE, end = first + pages_for(size);
    if (!address || (uintptr_t)address % PAGE_SIZE || !size || end > __wasm32_memory_size())
        return -EINVAL;
    for (size_t page = first; page < end; page++)
        unmapped[page / BITS] |= 1U << page % BITS;
    return 0;
}

/* Both sizes are whole pages. */
long __wasi_remap(void *start, size_t old_size, size_t new_size) {
    if (new_size <= old_size) {
        __wasi_munmap((char *)start + new_size, old_size - new_size);
        return (long)start;
    }
    if (take_pages(((uintptr_t)start + old_size) / PAGE_SIZE, (new_size - old_size) / PAGE_SIZE))
        return (long)start;
    long moved = map(new_size);
    if (!is_failure(moved)) {
        __wasm32_memory_copy((void *)moved, start, old_size);
        __wasi_munmap(start, old_size);
    }
    return moved;
}
