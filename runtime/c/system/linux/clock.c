/* Clocks on Linux. The time is read through the vDSO, without entering the kernel. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "system/linux/elf.h"
#include "system/unix/thread.h"

enum { MICROS_PER_SECOND = 1000000 };

typedef int (*clock_reader)(clockid_t, struct timespec *);

/* The last symbol ends the last bucket's chain, in which the low bit of a hash marks the end. */
static uint32_t count_gnu_symbols(const struct elf_gnu_hash *table) {
    const uint32_t *buckets = (const void *)(table->filter + table->filter_size);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t last = 0;
    for (uint32_t i = 0; i < table->bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < table->first_symbol)
        return table->first_symbol;
    while (!(hashes[last - table->first_symbol] & 1))
        last++;
    return last + 1;
}

/* Only a hash table tells, and a kernel may have either kind. */
static uint32_t count_symbols(const struct elf_pair *dynamic, uintptr_t bias) {
    uintptr_t table = find_pair(dynamic, DT_HASH), gnu_table = find_pair(dynamic, DT_GNU_HASH);
    if (gnu_table)
        return count_gnu_symbols((const void *)(bias + gnu_table));
    return table ? ((const struct elf_hash *)(bias + table))->symbol_count : 0;
}

/* Returns 0 if there is no vDSO, or no such function in it. */
static uintptr_t find_in_vdso(const char *name) {
    const Elf64_Ehdr *image = (const void *)find_pair(__auxiliary_vector, AT_SYSINFO_EHDR);
    if (!image)
        return 0;
    uintptr_t bias = load_bias(image);
    const struct elf_pair *dynamic = (const void *)(bias + find_segment(image, PT_DYNAMIC)->p_vaddr);
    uint32_t symbol_count = count_symbols(dynamic, bias);
    const Elf64_Sym *symbols = (const void *)(bias + find_pair(dynamic, DT_SYMTAB));
    const char *names = (const char *)(bias + find_pair(dynamic, DT_STRTAB));
    for (uint32_t i = 0; i < symbol_count; i++)
        if (symbols[i].st_shndx && strcmp(names + symbols[i].st_name, name) == 0)
            return bias + symbols[i].st_value;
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

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    return -KERNEL_WAITING(clock_nanosleep, clock, flags, time, left);
}

int clock_settime(clockid_t clock, const struct timespec *now) {
    return POSIX(clock_settime, clock, now);
}

int settimeofday(const struct timeval *now, const struct timezone *zone) {
    return POSIX(settimeofday, now, zone);
}

/* The kernel's name for the clock of the time that a process or a thread has run. */
static clockid_t processor_clock(int id, int is_thread) {
    enum { SCHEDULER_CLOCK = 2, OF_THREAD = 4, ID_SHIFT = 3 };
    return ~(unsigned)id << ID_SHIFT | SCHEDULER_CLOCK | (is_thread ? OF_THREAD : 0);
}

int clock_getcpuclockid(pid_t process, clockid_t *clock) {
    if (KERNEL(clock_getres, processor_clock(process, 0), NULL) < 0)
        return ESRCH;
    *clock = processor_clock(process, 0);
    return 0;
}

int pthread_getcpuclockid(pthread_t thread, clockid_t *clock) {
    int id = thread_id(thread);
    *clock = processor_clock(id, 1);
    return id ? 0 : ESRCH;
}

useconds_t ualarm(useconds_t first, useconds_t interval) {
    struct itimerval timer = {.it_interval.tv_usec = interval, .it_value.tv_usec = first}, old;
    if (setitimer(ITIMER_REAL, &timer, &old) < 0)
        return -1;
    return old.it_value.tv_sec * MICROS_PER_SECOND + old.it_value.tv_usec;
}
