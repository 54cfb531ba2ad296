/* As much of ELF as a running program reads: its own TLS segment, and the kernel's vDSO. */
#pragma once
#include <stdint.h>

enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_TLS = 7 };
enum { DT_NULL = 0, DT_HASH = 4, DT_STRTAB = 5, DT_SYMTAB = 6, DT_GNU_HASH = 0x6ffffef5 };

struct elf_header {
    unsigned char identity[16];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_offset, sections_offset;
    uint32_t flags;
    uint16_t header_size, segment_size, segment_count;
};

struct elf_segment {
    uint32_t type, flags;
    uint64_t offset, address, physical_address, file_size, memory_size, alignment;
};

struct elf_symbol {
    uint32_t name;
    unsigned char info, other;
    uint16_t section;
    uint64_t value, size;
};

struct elf_hash {
    uint32_t bucket_count, symbol_count;
};

/* After the filter come the buckets, and then a hash for each symbol from `first_symbol` on. */
struct elf_gnu_hash {
    uint32_t bucket_count, first_symbol, filter_size, filter_shift;
    uint64_t filter[];
};

/* An entry of the dynamic section or of the auxiliary vector. Both lists end with a zero tag. */
struct elf_pair {
    uint64_t tag, value;
};

extern const struct elf_pair *__auxiliary_vector;

static inline const struct elf_segment *find_segment(const struct elf_header *image, uint32_t type) {
    const struct elf_segment *segment = (const void *)((const char *)image + image->segments_offset);
    for (unsigned left = image->segment_count; left; left--, segment++)
        if (segment->type == type)
            return segment;
    return 0;
}

/* Returns 0 if the tag is absent. */
static inline uint64_t find_pair(const struct elf_pair *pair, uint64_t tag) {
    for (; pair->tag; pair++)
        if (pair->tag == tag)
            return pair->value;
    return 0;
}

/* What to add to an address that the image names to find it in memory. */
static inline uintptr_t load_bias(const struct elf_header *image) {
    const struct elf_segment *first = find_segment(image, PT_LOAD);
    return (uintptr_t)image + first->offset - first->address;
}
