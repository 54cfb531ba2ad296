/* How an unwinder that is linked in, such as libgcc's, finds the program's unwind table. The linker writes
 * that table for a program which has either of these names. */
#include <stddef.h>

#include "system/linux/elf.h"

enum { UNWIND_INDEX_SEGMENT = 0x6474e550 };

extern const struct elf_header __ehdr_start;
extern char _end[];

/* The first members of glibc's `struct dl_phdr_info`. A callback is told how many bytes there are. */
struct image {
    uintptr_t bias;
    const char *name;
    const struct elf_segment *segments;
    uint16_t segment_count;
};

/* The members of its `struct dl_find_object`. */
struct found_image {
    uint64_t flags;
    const void *start, *end, *link_map, *unwind_index;
};

int dl_iterate_phdr(int (*callback)(struct image *, size_t, void *), void *data) {
    struct image image = {
        .bias = load_bias(&__ehdr_start),
        .name = "",
        .segments = (const void *)((const char *)&__ehdr_start + __ehdr_start.segments_offset),
        .segment_count = __ehdr_start.segment_count,
    };
    return callback(&image, sizeof image, data);
}

int _dl_find_object(void *address, struct found_image *found) {
    if ((uintptr_t)address < (uintptr_t)&__ehdr_start || (uintptr_t)address >= (uintptr_t)_end)
        return -1;
    const struct elf_segment *index = find_segment(&__ehdr_start, UNWIND_INDEX_SEGMENT);
    *found = (struct found_image){
        .start = &__ehdr_start,
        .end = _end,
        .unwind_index = index ? (const void *)(load_bias(&__ehdr_start) + index->address) : NULL,
    };
    return 0;
}
