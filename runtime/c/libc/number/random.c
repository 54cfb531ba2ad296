/* Pseudo-random numbers. The sequences are those that programs see on other Linux systems, so that their
   output does not change with the compiler. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "system/lock.h"

/* rand and random: the lagged Fibonacci generator x[n] = x[n - long] + x[n - short], seeded by Lehmer's.
   With room for only one value, it is the linear congruence of the C standard. */
enum { WARM_UP_ROUNDS = 10, LEHMER_MULTIPLIER = 16807, DEFAULT_LAG = 31, DEFAULT_SHORT_LAG = 3 };

/* It may lie in the program's array of bytes. */
struct __attribute__((packed, may_alias)) generator {
    uint16_t oldest;
    uint8_t long_lag, short_lag;
    uint32_t history[];
};

static char default_state[sizeof(struct generator) + DEFAULT_LAG * sizeof(uint32_t)];
static struct generator *generator;

static unsigned step_congruence(unsigned value) {
    return value * 1103515245 + 12345;
}

static uint32_t step(void) {
    int oldest = generator->oldest, recent = oldest - generator->short_lag;
    if (generator->long_lag == 1)
        return generator->history[0] = step_congruence(generator->history[0]) & INT32_MAX;
    if (recent < 0)
        recent += generator->long_lag;
    generator->oldest = oldest + 1 == generator->long_lag ? 0 : oldest + 1;
    return (generator->history[oldest] += generator->history[recent]) >> 1;
}

static void seed_generator(unsigned seed) {
    int64_t value = (int32_t)(seed ? seed : 1);
    for (int i = 0; i < generator->long_lag; i++) {
        generator->history[i] = value;
        value = (value * LEHMER_MULTIPLIER % INT32_MAX + INT32_MAX) % INT32_MAX;
    }
    generator->oldest = generator->short_lag;
    for (int i = 0; generator->long_lag > 1 && i < WARM_UP_ROUNDS * generator->long_lag; i++)
        step();
}

static void start_generator(char *state, int long_lag, int short_lag, unsigned seed) {
    generator = (struct generator *)state;
    generator->long_lag = long_lag;
    generator->short_lag = short_lag;
    seed_generator(seed);
}

static void lock_generator(void) {
    __lock(RANDOM_LOCK);
    if (!generator)
        start_generator(default_state, DEFAULT_LAG, DEFAULT_SHORT_LAG, 1);
}

void srandom(unsigned seed) {
    lock_generator();
    seed_generator(seed);
    __unlock(RANDOM_LOCK);
}

long random(void) {
    lock_generator();
    uint32_t value = step();
    __unlock(RANDOM_LOCK);
    return value;
}

char *initstate(unsigned seed, char *state, size_t size) {
    static const uint8_t lags[][2] = {{63, 1}, {DEFAULT_LAG, DEFAULT_SHORT_LAG}, {15, 1}, {7, 3}, {1, 0}};
    for (size_t i = 0; i < sizeof lags / sizeof *lags; i++) {
        if (size < sizeof *generator + lags[i][0] * sizeof *generator->history)
            continue;
        lock_generator();
        char *previous = (char *)generator;
        start_generator(state, lags[i][0], lags[i][1], seed);
        __unlock(RANDOM_LOCK);
        return previous;
    }
    errno = EINVAL;
    return NULL;
}

char *setstate(char *state) {
    lock_generator();
    char *previous = (char *)generator;
    generator = (struct generator *)state;
    __unlock(RANDOM_LOCK);
    return previous;
}

void srand(unsigned seed) {
    srandom(seed);
}

int rand(void) {
    return random();
}

/* Only the middle bits of the congruence are any good. */
static unsigned draw_bits(unsigned *state, int count) {
    *state = step_congruence(*state);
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
static uint64_t multiplier = RAND48_MULTIPLIER, addend = RAND48_ADDEND;

static uint64_t join48(const unsigned short parts[3]) {
    return (uint64_t)parts[2] << 32 | (uint64_t)parts[1] << 16 | parts[0];
}

static int64_t step48(unsigned short state[3]) {
    uint64_t value = (join48(state) * multiplier + addend) & ((UINT64_C(1) << 48) - 1);
    state[0] = value, state[1] = value >> 16, state[2] = value >> 32;
    return value;
}

unsigned short *seed48(unsigned short seed[3]) {
    static unsigned short previous[3];
    for (int i = 0; i < 3; i++) {
        unsigned short part = seed[i]; /* `seed` may be `previous` */
        previous[i] = shared_state[i];
        shared_state[i] = part;
    }
    multiplier = RAND48_MULTIPLIER, addend = RAND48_ADDEND;
    return previous;
}

void srand48(long seed) {
    seed48((unsigned short[]){RAND48_LOW_SEED, seed, seed >> 16});
}

void lcong48(unsigned short parameters[7]) {
    seed48(parameters);
    multiplier = join48(parameters + 3), addend = parameters[6];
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
