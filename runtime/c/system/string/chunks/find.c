/* The searches that go backwards or for one of a set. */
#define _GNU_SOURCE
#include <string.h>

#include "system/string/chunks/chunks.h"

void *memrchr(const void *bytes, int byte, size_t size) {
    const char *start = bytes;
    uint32_t word = repeat_byte(byte);
    for (; size >= CHUNK; size -= CHUNK) {
        uint64_t hits = bits_of(mark_byte(start + size - CHUNK, word));
        if (hits)
            return (char *)start + size - CHUNK + last_hit(hits);
    }
    if (size && left_in_page(start) >= CHUNK) {
        uint64_t hits = hits_below(bits_of(mark_byte(start, word)), size);
        return hits ? (char *)start + last_hit(hits) : NULL;
    }
    while (size--)
        if (start[size] == (char)byte)
            return (char *)start + size;
    return NULL;
}

char *strrchr(const char *text, int byte) {
    return memrchr(text, byte, strlen(text) + 1);
}

size_t strspn(const char *text, const char *set) {
    return __span_by_table(text, set, 1);
}

size_t strcspn(const char *text, const char *set) {
    return __span_by_table(text, set, 0);
}
