/* Blocks keep their contents through random use, memory is reused across sizes, and it goes back. */
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "show.h"

enum { SLOTS = 600, STEPS = 40000, THREADS = 3, MEGABYTE = 1 << 20, CHECKED = 300 };

/* Shared, so that one thread frees what another allocated. */
static struct slot {
    pthread_mutex_t lock;
    unsigned char *bytes, mark;
    size_t size;
} slots[SLOTS];

static size_t below(uint64_t *seed, size_t limit) {
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return (*seed >> 33) % limit;
}

/* Looks at both ends, where a neighbour would intrude. */
static long count_wrong(const unsigned char *bytes, size_t size, unsigned char mark) {
    long wrong = 0;
    for (size_t i = 0; i < size && i < CHECKED; i++)
        wrong += (bytes[i] != mark) + (bytes[size - 1 - i] != mark);
    return wrong;
}

static long replace(struct slot *slot, uint64_t *seed) {
    size_t size = 1 + below(seed, (size_t)16 << below(seed, below(seed, 100) ? 10 : 17)), alignment = 16;
    long wrong = count_wrong(slot->bytes, slot->size, slot->mark);
    size_t way = below(seed, 5);
    if (way < 2) {
        slot->bytes = realloc(slot->bytes, size);
        wrong += count_wrong(slot->bytes, size < slot->size ? size : slot->size, slot->mark);
    } else {
        free(slot->bytes);
        if (way == 2)
            wrong += count_wrong(slot->bytes = calloc(size, 1), size, 0);
        else if (way == 3)
            slot->bytes = malloc(size);
        else
            wrong += posix_memalign((void **)&slot->bytes, alignment <<= below(seed, 11), size);
    }
    slot->size = malloc_usable_size(slot->bytes);
    memset(slot->bytes, slot->mark = below(seed, 256), slot->size);
    return wrong + (slot->size < size) + (uintptr_t)slot->bytes % alignment;
}

static void *churn(void *first_seed) {
    uint64_t seed = (uintptr_t)first_seed;
    long wrong = 0;
    for (int step = 0; step < STEPS; step++) {
        struct slot *slot = &slots[below(&seed, SLOTS)];
        pthread_mutex_lock(&slot->lock);
        wrong += replace(slot, &seed);
        pthread_mutex_unlock(&slot->lock);
    }
    return (void *)wrong;
}

static long resident_megabytes(void) {
    long size, resident = -1;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fscanf(file, "%ld %ld", &size, &resident) != 2)
        abort();
    fclose(file);
    return resident * sysconf(_SC_PAGESIZE) / MEGABYTE;
}

/* Returns the resident size while `total` bytes are held in blocks of `size`. */
static long hold_and_free(size_t total, size_t size) {
    void **chain = NULL;
    for (size_t held = 0; held < total; held += size) {
        void **block = memset(malloc(size), 1, size);
        *block = chain;
        chain = block;
    }
    long resident = resident_megabytes();
    while (chain) {
        void **next = *chain;
        free(chain);
        chain = next;
    }
    return resident;
}

/* Each table is written, so that the next round gets used memory to clear. */
static long hold_sparse_tables(size_t size) {
    enum { TABLES = 12 };
    unsigned char *tables[TABLES];
    for (int i = 0; i < TABLES; i++) {
        tables[i] = calloc(size, 1);
        if (count_wrong(tables[i], size, 0) || tables[i][size / 2])
            abort();
        tables[i][0] = tables[i][size / 2] = tables[i][size - 1] = 1;
    }
    long resident = resident_megabytes();
    for (int i = 0; i < TABLES; i++)
        free(tables[i]);
#if defined __GLIBC__ && defined __aarch64__
    resident = 0; /* qemu itself clears the pages that glibc gets back through brk */
#endif
    return resident;
}

static void try_refusals(void) {
    volatile size_t huge = SIZE_MAX;
    void *volatile kept = malloc(10), *volatile result;
    SHOW((result = malloc(huge)) ? 0 : -1);
    SHOW((result = malloc(huge / 8)) ? 0 : -1);
    SHOW((result = calloc(huge / 2 + 2, 2)) ? 0 : -1);
    SHOW((result = realloc(kept, huge - 7)) ? 0 : -1);
    SHOW((result = reallocarray(kept, huge / 2 + 2, 2)) ? 0 : -1);
    SHOW((result = aligned_alloc(4096, huge - 4095)) ? 0 : -1);
    SHOW(posix_memalign((void **)&result, 24, 8));
    SHOW((result = malloc(0)) != NULL);
}

int main(void) {
    SHOW(hold_and_free(40 * MEGABYTE, 40 * MEGABYTE) >= 40);
    SHOW(resident_megabytes() < 10);
    SHOW(hold_and_free(40 * MEGABYTE, 5000) >= 40);
    SHOW(resident_megabytes() < 20);
    for (size_t size = 200; size < 100000; size *= 7)
        SHOW(hold_and_free(20 * MEGABYTE, size) < 35);
    for (int round = 0; round < 3; round++)
        SHOW(hold_sparse_tables(20 * MEGABYTE + round) < 150);
    try_refusals();

    SHOW(churn(NULL));
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, (void *)(i + 1));
    for (int i = 0; i < THREADS; i++) {
        void *wrong;
        pthread_join(threads[i], &wrong);
        SHOW(wrong);
    }
}
