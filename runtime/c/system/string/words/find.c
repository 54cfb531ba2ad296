/* The searches that go backwards or for one of a set. */
#define _GNU_SOURCE
#include <string.h>

#include "system/string/words/words.h"

void *memrchr(const void *bytes, int byte, size_t size) {
    const char *start = bytes;
    uint64_t wanted = widen_word(repeat_byte(byte));
    for (; size >= WORD; size -= WORD) {
        uint64_t hits = zeros_in(WORD_64(start + size - WORD) ^ wanted);
        if (hits)
            return (char *)start + size - WORD + highest_bit(hits) / 8;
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
