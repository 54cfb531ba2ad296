/* Clocks, sleeping and timers. The time is read through the vDSO, without entering the kernel. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "system/linux/elf.h"
#include "system/linux/kernel.h"

enum { MICROS_PER_SECOND = 1000000, NANOS_PER_MICRO = 1000 };

typedef int (*clock_reader)(clockid_t, struct timespec *);

/* Returns 0 if there is no vDSO, or no such function in it. */
static uintptr_t find_in_vdso(const char *name) {
    const struct elf_header *image = (const void *)find_pair(__auxiliary_vector, AT_SYSINFO_EHDR);
    if (!image)
        return 0;
    uintptr_t bias = load_bias(image);
    const struct elf_pair *dynamic = (const void *)(bias + find_segment(image, PT_DYNAMIC)->address);
    uintptr_t hash_table = find_pair(dynamic, DT_HASH);
    if (!hash_table)
        return 0;
    uint32_t symbol_count = ((const uint32_t *)(bias + hash_table))[1];
    const struct elf_symbol *symbols = (const void *)(bias + find_pair(dynamic, DT_SYMTAB));
    const char *names = (const char *)(bias + find_pair(dynamic, DT_STRTAB));
    for (uint32_t i = 0; i < symbol_count; i++)
        if (symbols[i].section && strcmp(names + symbols[i].name, name) == 0)
            return bias + symbols[i].value;
    return 0;
}

static int read_clock_in_kernel(clockid_t clock, struct timespec *now) {
    return KERNEL(clock_gettime, clock, now);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    static uintptr_t chosen;
    uintptr_t reader = __atomic_load_n(&chosen, __ATOMIC_RELAXED);
    if (!reader) {
        reader = find_in_vdso(VDSO_CLOCK_GETTIME);
        if (!reader)
            reader = (uintptr_t)read_clock_in_kernel;
        __atomic_store_n(&chosen, reader, __ATOMIC_RELAXED);
    }
    return __posix_result(((clock_reader)reader)(clock, now));
}

int clock_getres(clockid_t clock, struct timespec *resolution) {
    return POSIX(clock_getres, clock, resolution);
}

time_t time(time_t *result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (result)
        *result = now.tv_sec;
    return now.tv_sec;
}

int timespec_get(struct timespec *now, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

int gettimeofday(struct timeval *result, void *zone) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (result)
        *result = (struct timeval){now.tv_sec, now.tv_nsec / NANOS_PER_MICRO};
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

clock_t clock(void) {
    struct timespec used;
    if (read_clock_in_kernel(CLOCK_PROCESS_CPUTIME_ID, &used) < 0)
        return -1;
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / NANOS_PER_MICRO;
}

clock_t times(struct tms *used) {
    return POSIX(times, used);
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    return -KERNEL(clock_nanosleep, clock, flags, time, left);
}

int nanosleep(const struct timespec *duration, struct timespec *left) {
    return POSIX(nanosleep, duration, left);
}

unsigned sleep(unsigned seconds) {
    struct timespec left = {seconds, 0};
    return nanosleep(&left, &left) == 0 ? 0 : left.tv_sec;
}

int usleep(useconds_t micros) {
    struct timespec duration = {micros / MICROS_PER_SECOND, micros % MICROS_PER_SECOND * NANOS_PER_MICRO};
    return nanosleep(&duration, NULL);
}

int getitimer(int which, struct itimerval *timer) {
    return POSIX(getitimer, which, timer);
}

int setitimer(int which, const struct itimerval *timer, struct itimerval *old) {
    return POSIX(setitimer, which, timer, old);
}

unsigned alarm(unsigned seconds) {
    struct itimerval timer = {.it_value = {seconds, 0}}, old;
    setitimer(ITIMER_REAL, &timer, &old);
    /* The nearest second, but never zero while an alarm was pending. */
    struct timeval left = old.it_value;
    return left.tv_sec + (left.tv_sec ? left.tv_usec >= MICROS_PER_SECOND / 2 : left.tv_usec > 0);
}
