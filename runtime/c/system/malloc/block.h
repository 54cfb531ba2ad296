/* A block of memory: one header word, then the bytes that the program gets, aligned to 16. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { HEADER_SIZE = 8, GRAIN = 16, SMALLEST_BLOCK = 32 };

/* Flags in the header, below the size. */
enum { FREE = 1, FOLLOWS_FREE = 2, MAPPED = 4, FLAGS = GRAIN - 1 };

struct block {
    size_t header;
    /* Only while the block is free. Its last word then repeats its size, for the block after it. */
    struct block *next, *previous;
};

static inline size_t block_size(const struct block *block) {
    return block->header & ~(size_t)FLAGS;
}

static inline void *block_bytes(struct block *block) {
    return (char *)block + HEADER_SIZE;
}

static inline struct block *block_of(void *bytes) {
    return (struct block *)((char *)bytes - HEADER_SIZE);
}

static inline struct block *block_at(struct block *block, ptrdiff_t offset) {
    return (struct block *)((char *)block + offset);
}

static inline size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) & -unit;
}
