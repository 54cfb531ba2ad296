/* As much of ELF as a running program reads: its own TLS segment, and the kernel's vDSO. */
#pragma once
#include <elf.h>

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

static inline const Elf64_Phdr *find_segment(const Elf64_Ehdr *image, uint32_t type) {
    const Elf64_Phdr *segment = (const void *)((const char *)image + image->e_phoff);
    for (unsigned left = image->e_phnum; left; left--, segment++)
        if (segment->p_type == type)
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
static inline uintptr_t load_bias(const Elf64_Ehdr *image) {
    const Elf64_Phdr *first = find_segment(image, PT_LOAD);
    return (uintptr_t)image + first->p_offset - first->p_vaddr;
}
