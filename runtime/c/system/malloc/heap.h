/* The heap that all threads share. Hold HEAP_LOCK for every call. Sizes are those of whole blocks. */
#pragma once
#include "system/lock.h"
#include "system/malloc/block.h"

/* The heap serves nothing as large as this. */
#define HEAP_LIMIT ((size_t)32 << 20)

/* Returns a block of at least `least` bytes, or null. If the best fit is larger, up to `most` are taken. */
struct block *__heap_take(size_t least, size_t most);

void __heap_give(struct block *block);

/* Changes the size of a block where it is. Returns whether there was room. */
int __heap_resize(struct block *block, size_t size);

/* Cuts a block that is in use in two, and returns the second part. */
struct block *__heap_split(struct block *block, size_t size);

/* How far use is below its peak since the last trim: the free bytes that may still be in memory. */
size_t __heap_idle_bytes(void);

/* Returns the pages of large free blocks to the system, and says whether there were any. */
int __heap_trim(void);
