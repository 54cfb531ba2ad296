/* Makes the calls of a program of loops. For each it prints the name, the result and a hash of the zones. */
#include "harness.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A gap as large as a zone lies on either side of each. */
enum { ARENA_BYTES = (2 * ZONES + 1) * ZONE_BYTES, ZONE_WORDS = ZONE_BYTES / 8 };

typedef u64 __attribute__((may_alias)) word;

static char *arena;

static char *zone_at(int zone) { return arena + (2 * zone + 1) * ZONE_BYTES; }

static void map_arena(void) {
    arena = mmap(0, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED)
        _exit(1);
#ifndef __wasm__
    for (int gap = 0; gap <= ZONES; gap++)
        if (mprotect(arena + 2 * gap * ZONE_BYTES, ZONE_BYTES, PROT_NONE))
            _exit(1);
#endif
}

static void fill(word *zone, const struct pool *pool, u32 state) {
    for (int i = 0; i < ZONE_WORDS; i++) {
        state = state * 1664525 + 1013904223;
        zone[i] = pool->words[(state >> 24) % POOL_WORDS];
    }
}

static u64 same_nan_32(u32 bits) { return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits; }

static u64 same_nan_64(u64 bits) { return bits << 1 > 0xffeull << 52 ? 0x7ff8ull << 48 : bits; }

u64 bits_of(double number) {
    u64 bits;
    memcpy(&bits, &number, sizeof bits);
    return same_nan_64(bits);
}

static u64 hash(u64 sum, const word *zone, int float_size) {
    for (int i = 0; i < ZONE_WORDS; i++) {
        u64 bits = zone[i];
        if (float_size)
            bits = float_size == 8 ? same_nan_64(bits) : same_nan_32(bits >> 32) << 32 | same_nan_32(bits);
        sum = (sum ^ sum >> 29 ^ bits) * 0x9e3779b97f4a7c15;
    }
    return sum;
}

/* By hand, since printf would be compiled anew for each program. */
static void print(const char *name, u64 result, u64 memory) {
    char line[80], *end = line;
    while (*name)
        *end++ = *name++;
    for (int digit = 0; digit < 32; digit++) {
        if (digit % 16 == 0)
            *end++ = ' ';
        *end++ = "0123456789abcdef"[(digit < 16 ? result : memory) >> (60 - digit % 16 * 4) & 15];
    }
    *end++ = '\n';
    if (write(STDOUT_FILENO, line, end - line) != end - line)
        _exit(1);
}

int main(void) {
    map_arena();
    for (const struct call *call = calls; call->name; call++) {
        void *arrays[ARRAYS];
        for (int nth = 0; nth < ARRAYS; nth++)
            arrays[nth] = zone_at(call->places[nth].zone) + call->places[nth].offset;
        for (int zone = 0; zone < ZONES; zone++)
            fill((word *)zone_at(zone), call->pools[zone], call->n * 1000 + call->m * ZONES + zone);
        u64 result = call->kernel(arrays, call), memory = 0;
        for (int zone = 0; zone < ZONES; zone++)
            memory = hash(memory, (word *)zone_at(zone), call->pools[zone]->float_size);
        print(call->name, result, memory);
    }
}
