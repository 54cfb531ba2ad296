/* The allocator's extras on macOS. Every zone is the one heap. */
#pragma once
#ifndef __APPLE__
#error only macOS has this header
#endif
#include <stdlib.h>

typedef struct __malloc_zone {
    size_t (*size)(struct __malloc_zone *, const void *);
} malloc_zone_t;

size_t malloc_size(const void *);
malloc_zone_t *malloc_default_zone(void);
malloc_zone_t *malloc_create_zone(size_t, unsigned);
void malloc_set_zone_name(malloc_zone_t *, const char *);
void *malloc_zone_malloc(malloc_zone_t *, size_t);
void *malloc_zone_realloc(malloc_zone_t *, void *, size_t);
void malloc_zone_free(malloc_zone_t *, void *);
