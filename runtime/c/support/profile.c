/* Keeps and writes the counts of a program that was built with --profile. docs/profiles.md has the format. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TARGETS = 8 };

/* The bytes "blprof\0\2". */
#define VERSION_2 0x0200666f72706c62

/* An indirect call. The program has the address of each target where the file has its key. */
struct site {
    uint64_t runs;
    struct {
        uint64_t target, runs;
    } seen[TARGETS];
};

/* A function. Its sites follow its counters, of which the first counts its calls. */
struct record {
    uint64_t name, key, counter_count, site_count;
    uint64_t counters[];
};

/* What each module that counts has. Its records are followed by an address and a key for each possible target. */
struct unit {
    struct unit *next;
    uint64_t word_count, target_count;
    uint64_t words[];
};

struct part {
    uint64_t version, word_count, checksum;
    uint64_t words[];
};

static struct unit *units;

static void complain(void) {
    static const char complaint[] = "warning: cannot write the profile\n";
    write(STDERR_FILENO, complaint, sizeof complaint - 1);
}

/* One write in append mode, so that runs at the same time do not mix. Objects of earlier releases call it too. */
void __append_profile(const void *counts, size_t size) {
    const char *path = getenv("BOOTLIFT_PROFILE");
    int file = open(path && *path ? path : "bootlift.profile", O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (file < 0 || write(file, counts, size) != (ssize_t)size)
        complain();
    if (file >= 0)
        close(file);
}

void __profile_register(struct unit *unit) {
    unit->next = units;
    units = unit;
}

/* A target that finds no room wears down the rarest one, and so takes its place if it keeps coming. */
__attribute__((noinline)) void __profile_note_call(struct site *site, uintptr_t target) {
    int rarest = 0;
    site->runs++;
    for (int nth = 0; nth < TARGETS; nth++) {
        if (site->seen[nth].target == target) {
            site->seen[nth].runs++;
            return;
        }
        if (site->seen[nth].runs < site->seen[rarest].runs)
            rarest = nth;
    }
    uint64_t runs = site->seen[rarest].runs;
    if (runs <= 1)
        site->seen[rarest].target = target;
    site->seen[rarest].runs = runs <= 1 ? 1 : runs - 1;
}

/* Zero if no function that counts is there. */
static uint64_t key_at(uint64_t address) {
    for (const struct unit *unit = address ? units : NULL; unit; unit = unit->next) {
        const uint64_t *pair = unit->words + unit->word_count;
        for (uint64_t left = unit->target_count; left; left--, pair += 2)
            if (pair[0] == address)
                return pair[1];
    }
    return 0;
}

static struct site *sites_of(const struct record *record) {
    return (struct site *)(record->counters + record->counter_count);
}

static struct record *after(const struct record *record) {
    return (struct record *)(sites_of(record) + record->site_count);
}

/* A function that never ran keeps only its name and key. `to` is all zero. */
static void copy_record(struct record *to, const struct record *from) {
    to->name = from->name;
    to->key = from->key;
    if (!from->counters[0])
        return;
    to->counter_count = from->counter_count;
    to->site_count = from->site_count;
    for (uint64_t nth = 0; nth < to->counter_count; nth++)
        to->counters[nth] = from->counters[nth];
    for (uint64_t nth = 0; nth < to->site_count; nth++) {
        struct site *site = &sites_of(to)[nth];
        *site = sites_of(from)[nth];
        for (int seen = 0; seen < TARGETS; seen++)
            site->seen[seen].target = key_at(site->seen[seen].target);
    }
}

static void fill(struct part *part) {
    struct record *to = (struct record *)part->words;
    for (const struct unit *unit = units; unit; unit = unit->next) {
        const struct record *from = (const void *)unit->words, *end = (const void *)(unit->words + unit->word_count);
        for (; from < end; from = after(from), to = after(to))
            copy_record(to, from);
    }
    part->version = VERSION_2;
    part->word_count = (uint64_t *)to - part->words;
    part->checksum = 0xcbf29ce484222325;
    /* Volatile, since the words were written as members of structs. */
    const volatile uint64_t *words = part->words;
    for (uint64_t nth = 0; nth < part->word_count; nth++)
        part->checksum = (part->checksum ^ words[nth]) * 0x100000001b3;
}

/* Only the first call writes. It writes a copy, since other threads and the libc itself may go on counting. */
void __profile_write(void) {
    if (!units)
        return;
    size_t size = sizeof(struct part);
    for (const struct unit *unit = units; unit; unit = unit->next)
        size += unit->word_count * sizeof(uint64_t);
    struct part *part = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (part == MAP_FAILED) {
        complain();
        return;
    }
    fill(part);
    units = NULL;
    __append_profile(part, sizeof *part + part->word_count * sizeof(uint64_t));
    munmap(part, size);
}
