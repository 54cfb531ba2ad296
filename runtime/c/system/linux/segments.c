/* How an unwinder that is linked in, such as libgcc's, finds the program's unwind table. The linker writes
 * that table for a program which has either of these names. */
#include <link.h>

#include "system/linux/elf.h"

extern const Elf64_Ehdr __ehdr_start;
extern char _end[];

/* The members of glibc's `struct dl_find_object`. */
struct found_image {
    uint64_t flags;
    const void *start, *end, *link_map, *unwind_index;
};

/* The size tells the callback that nothing is known of the thread's variables. */
int dl_iterate_phdr(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data) {
    struct dl_phdr_info image = {
        .dlpi_addr = load_bias(&__ehdr_start),
        .dlpi_name = "",
        .dlpi_phdr = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff),
        .dlpi_phnum = __ehdr_start.e_phnum,
        .dlpi_adds = 1,
    };
    return callback(&image, offsetof(struct dl_phdr_info, dlpi_tls_modid), data);
}

int _dl_find_object(void *address, struct found_image *found) {
    if ((uintptr_t)address < (uintptr_t)&__ehdr_start || (uintptr_t)address >= (uintptr_t)_end)
        return -1;
    const Elf64_Phdr *index = find_segment(&__ehdr_start, PT_GNU_EH_FRAME);
    *found = (struct found_image){
        .start = &__ehdr_start,
        .end = _end,
        .unwind_index = index ? (const void *)(load_bias(&__ehdr_start) + index->p_vaddr) : NULL,
    };
    return 0;
}
