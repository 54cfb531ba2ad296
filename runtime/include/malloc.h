/* The allocator, with its Linux extras. */
#pragma once
#include <stdlib.h>

void *memalign(size_t, size_t) __attribute__((__alloc_size__(2)));
void *valloc(size_t) __attribute__((__alloc_size__(1)));
size_t malloc_usable_size(void *);
int malloc_trim(size_t);
