/* Pseudo-random numbers. The sequences are those that programs see on other Linux systems, so that their
   output does not change with the compiler. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "system/lock.h"

/* rand and random: the lagged Fibonacci generator x[n] = x[n - 31] + x[n - 3], seeded by Lehmer's. */
enum { LONG_LAG = 31, SHORT_LAG = 3, WARM_UP = 10 * LONG_LAG, LEHMER_MULTIPLIER = 16807 };

static struct {
    uint32_t history[LONG_LAG];
    int oldest;
    bool seeded;
} generator;

static uint32_t step(void) {
    int oldest = generator.oldest;
    int recent = oldest >= SHORT_LAG ? oldest - SHORT_LAG : oldest - SHORT_LAG + LONG_LAG;
    generator.oldest = oldest + 1 == LONG_LAG ? 0 : oldest + 1;
    return generator.history[oldest] += generator.history[recent];
}

static void seed_generator(unsigned seed) {
    int64_t value = (int32_t)(seed ? seed : 1);
    for (int i = 0; i < LONG_LAG; i++) {
        generator.history[i] = value;
        value = (value * LEHMER_MULTIPLIER % INT32_MAX + INT32_MAX) % INT32_MAX;
    }
    generator.oldest = SHORT_LAG;
    generator.seeded = true;
    for (int i = 0; i < WARM_UP; i++)
        step();
}

void srandom(unsigned seed) {
    __lock(RANDOM_LOCK);
    seed_generator(seed);
    __unlock(RANDOM_LOCK);
}

long random(void) {
    __lock(RANDOM_LOCK);
    if (!generator.seeded)
        seed_generator(1);
    uint32_t value = step();
    __unlock(RANDOM_LOCK);
    return value >> 1;
}

void srand(unsigned seed) {
    srandom(seed);
}

int rand(void) {
    return random();
}

/* The generator that the C standard gives as an example; only its middle bits are any good. */
static unsigned draw_bits(unsigned *state, int count) {
    *state = *state * 1103515245 + 12345;
    return *state >> 16 & ((1u << count) - 1);
}

int rand_r(unsigned *state) {
    unsigned high = draw_bits(state, 11), middle = draw_bits(state, 10), low = draw_bits(state, 10);
    return high << 20 | middle << 10 | low;
}

/* The rand48 family: the linear congruence modulo 2^48 that POSIX specifies. */
#define RAND48_MULTIPLIER UINT64_C(0x5deece66d)
enum { RAND48_ADDEND = 0xb, RAND48_LOW_SEED = 0x330e };

static unsigned short shared_state[3];

static int64_t step48(unsigned short state[3]) {
    uint64_t value = (uint64_t)state[2] << 32 | (uint64_t)state[1] << 16 | state[0];
    value = (value * RAND48_MULTIPLIER + RAND48_ADDEND) & ((UINT64_C(1) << 48) - 1);
    state[0] = value, state[1] = value >> 16, state[2] = value >> 32;
    return value;
}

void srand48(long seed) {
    shared_state[0] = RAND48_LOW_SEED, shared_state[1] = seed, shared_state[2] = seed >> 16;
}

double erand48(unsigned short state[3]) {
    return step48(state) * 0x1p-48;
}

long nrand48(unsigned short state[3]) {
    return step48(state) >> 17;
}

long jrand48(unsigned short state[3]) {
    return (int32_t)(step48(state) >> 16);
}

double drand48(void) {
    return erand48(shared_state);
}

long lrand48(void) {
    return nrand48(shared_state);
}

long mrand48(void) {
    return jrand48(shared_state);
}
