/* What portable programs use when they see __APPLE__. */
#include <malloc.h>
#include <malloc/malloc.h>
#include <unistd.h>

void srandomdev(void) {
    unsigned seed = 0;
    getentropy(&seed, sizeof seed);
    srandom(seed);
}

size_t malloc_size(const void *block) {
    return malloc_usable_size((void *)block);
}

static size_t size_in_zone(malloc_zone_t *zone, const void *block) {
    return malloc_size(block);
}

malloc_zone_t *malloc_default_zone(void) {
    static malloc_zone_t only_zone = {size_in_zone};
    return &only_zone;
}

malloc_zone_t *malloc_create_zone(size_t first_size, unsigned flags) {
    return malloc_default_zone();
}

/* Only Apple's debugging tools read a zone's name. */
void malloc_set_zone_name(malloc_zone_t *zone, const char *name) {}

void *malloc_zone_malloc(malloc_zone_t *zone, size_t size) {
    return malloc(size);
}

void *malloc_zone_realloc(malloc_zone_t *zone, void *block, size_t size) {
    return realloc(block, size);
}

void malloc_zone_free(malloc_zone_t *zone, void *block) {
    free(block);
}
