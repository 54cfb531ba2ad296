/* The searches that go backwards or for one of a set. */
#define _GNU_SOURCE
#include <string.h>

#include "system/string/machine.h"

enum { SET_BLOCK = 16 };

void *memrchr(const void *bytes, int byte, size_t size) {
    const char *start = bytes;
    uint32_t word = repeat_byte(byte);
    for (; size >= WIDE_BLOCK; size -= WIDE_BLOCK) {
        uint64_t hits = byte_in_64(start, word, size - WIDE_BLOCK);
        if (hits)
            return (char *)start + size - WIDE_BLOCK + highest_bit(hits);
    }
    if (size && left_in_page(start) >= WIDE_BLOCK) {
        uint64_t hits = byte_in_64(start, word, 0) & ((1ULL << size) - 1);
        return hits ? (char *)start + highest_bit(hits) : NULL;
    }
    while (size--)
        if (start[size] == (char)byte)
            return (char *)start + size;
    return NULL;
}

static __attribute__((noinline)) char *last_in_long_text(const char *text, int byte, size_t size) {
    /* Searching forwards is the quicker way to learn that the byte is absent. */
    const char *first = memchr(text, byte, size);
    return first ? memrchr(first, byte, text + size - first) : NULL;
}

char *strrchr(const char *text, int byte) {
    uint32_t word = repeat_byte(byte);
    size_t size = 0;
    if (__builtin_expect(left_in_page(text) >= BLOCK, 1)) {
        uint32_t zeros = zero_in_32(text, 0, 0);
        if (zeros) {
            uint32_t hits = byte_in_32(text, word, 0) & (zeros ^ (zeros - 1));
            return hits ? (char *)text + highest_bit(hits) : NULL;
        }
        size = BLOCK;
    }
    size += length_of(text + size) + 1;
    if (size >= BLOCK) {
        uint32_t hits = byte_in_32(text, word, size - BLOCK);
        if (hits)
            return (char *)text + size - BLOCK + highest_bit(hits);
    }
    return last_in_long_text(text, byte, size);
}

/* Where in the 16 bytes at `text` the run ends, or 16. */
INLINE size_t end_of_run(const char *text, const char *set, int is_inside) {
    if (is_inside)
        return first_stranger(text, set);
    size_t index = first_member(text, set);
    uint32_t zeros = zero_in_16(text, 0, 0);
    return index == SET_BLOCK && zeros ? (size_t)__builtin_ctz(zeros) : index;
}

/* The length of the run of bytes that are all inside `set`, or all outside it. */
INLINE size_t span(const char *text, const char *set, int is_inside) {
    if (left_in_page(text) < SET_BLOCK || left_in_page(set) < SET_BLOCK || !zero_in_16(set, 0, 0) ||
        !__has_wide_vectors)
        return __span_by_table(text, set, is_inside);
    size_t index = end_of_run(text, set, is_inside);
    if (index < SET_BLOCK)
        return index;
    const char *block = text - (uintptr_t)text % SET_BLOCK;
    while ((index = end_of_run(block += SET_BLOCK, set, is_inside)) == SET_BLOCK &&
           (index = end_of_run(block += SET_BLOCK, set, is_inside)) == SET_BLOCK) {}
    return block + index - text;
}

size_t strspn(const char *text, const char *set) {
    return span(text, set, 1);
}

size_t strcspn(const char *text, const char *set) {
    return span(text, set, 0);
}
