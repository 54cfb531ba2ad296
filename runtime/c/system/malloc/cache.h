/* The small blocks that a thread keeps to itself, in a list for each size. To the heap they are in use. */
#pragma once
#include "system/malloc/block.h"

enum { LARGEST_CACHED = 1040 };

struct cache_list {
    struct block *first;
    size_t bytes;
};

struct block_cache {
    struct cache_list lists[LARGEST_CACHED / GRAIN + 1];
};

/* Gives the calling thread's blocks back to the heap. */
void __empty_block_cache(void);
