/* Seeded random values, and a checksum that stands in for output too long to keep. */
#pragma once
#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[below(COUNT(array))]

/* Build with -DROUNDS=100 for a longer run, and with -DVERBOSE to see each line behind a checksum. */
#ifndef ROUNDS
#define ROUNDS 1
#endif

static inline uint64_t next(void) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static inline unsigned below(unsigned limit) {
    return (next() >> 11) % limit;
}

/* Any bit pattern, a number of everyday size, or one with few bits, which makes ties. */
static inline double random_double(void) {
    uint64_t bits = next();
    if (below(2))
        bits = (bits & 0x800fffffffffffff) | (uint64_t)(1023 - 30 + below(70)) << 52;
    if (below(3) == 0)
        bits &= ~(uint64_t)0 << below(53);
    if (below(50) == 0)
        bits >>= 12 + below(52);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline long double random_long_double(void) {
    long double value = next();
    long double factor = below(2) ? 0x1p-67L : 0x1p61L;
    for (unsigned steps = below(4) ? below(3) : below(270); steps > 0; steps--)
        value *= factor;
    return below(2) ? value : -value;
}

static uint64_t checksum;

static inline void note(const char *line) {
#ifdef VERBOSE
    puts(line);
#endif
    do
        checksum = (checksum ^ (unsigned char)*line) * 0x100000001b3;
    while (*line++);
}

static inline void report(const char *what) {
    printf("%s: %016llx\n", what, (unsigned long long)checksum);
    checksum = 0;
}
