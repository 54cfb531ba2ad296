/* Times a piece of work and prints a line "NAME<tab>NANOSECONDS". */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { TRIES = 9 };

static inline size_t below(uint64_t *seed, size_t limit) {
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return (*seed >> 33) % limit;
}

static inline double processor_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

/* Reports the best try, for each of the `steps` that `work` takes. */
static inline void measure(const char *name, void (*work)(long steps), long steps) {
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        double start = processor_time();
        work(steps);
        double spent = processor_time() - start;
        if (i == 0 || spent < best)
            best = spent;
    }
    printf("%s\t%.2f\n", name, best / steps);
}
