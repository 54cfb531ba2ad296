/* Copying and filling. A short run is handled as two pieces, one from each end, which may overlap. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

#include "system/string/machine.h"
#include "system/string/unaligned.h"

INLINE void move_under_16(char *to, const char *from, size_t size) {
    if (size >= 8) {
        uint64_t head = WORD_64(from), tail = WORD_64(from + size - 8);
        WORD_64(to) = head;
        WORD_64(to + size - 8) = tail;
    } else if (size >= 4) {
        uint32_t head = WORD_32(from), tail = WORD_32(from + size - 4);
        WORD_32(to) = head;
        WORD_32(to + size - 4) = tail;
    } else if (size) {
        char first = from[0], middle = from[size / 2], last = from[size - 1];
        to[0] = first;
        to[size / 2] = middle;
        to[size - 1] = last;
    }
}

__attribute__((noinline)) void *memmove(void *to, const void *from, size_t size) {
    if (size < 16)
        move_under_16(to, from, size);
    else
        move_16_or_more(to, from, size);
    return to;
}

void *memcpy(void *, const void *, size_t) __attribute__((alias("memmove")));

INLINE void fill_under_16(char *to, uint32_t word, size_t size) {
    if (size >= 4) {
        size_t inner = size / 8 * 4;
        WORD_32(to) = word;
        WORD_32(to + inner) = word;
        WORD_32(to + size - 4 - inner) = word;
        WORD_32(to + size - 4) = word;
    } else if (size) {
        to[0] = to[size / 2] = to[size - 1] = word;
    }
}

__attribute__((noinline)) void *memset(void *to, int byte, size_t size) {
    uint32_t word = repeat_byte(byte);
    if (size < 16)
        fill_under_16(to, word, size);
    else
        fill_16_or_more(to, word, size);
    return to;
}

void *mempcpy(void *to, const void *from, size_t size) {
    return (char *)memcpy(to, from, size) + size;
}

void *memccpy(void *to, const void *from, int byte, size_t size) {
    const char *found = memchr(from, byte, size);
    char *end = mempcpy(to, from, found ? (size_t)(found - (const char *)from) + 1 : size);
    return found ? end : NULL;
}

void bcopy(const void *from, void *to, size_t size) {
    memmove(to, from, size);
}

void bzero(void *to, size_t size) {
    memset(to, 0, size);
}

void explicit_bzero(void *to, size_t size) {
    memset(to, 0, size);
    __asm__ volatile("" : : "r"(to) : "memory"); /* the stores count as seen */
}

char *stpcpy(char *to, const char *from) {
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *strcpy(char *to, const char *from) {
    return memcpy(to, from, length_of(from) + 1);
}

INLINE size_t copy_and_pad(char *to, const char *from, size_t size) {
    size_t length = bounded_length_of(from, size);
    memcpy(to, from, length);
    if (length < size)
        memset(to + length, 0, size - length);
    return length;
}

char *stpncpy(char *to, const char *from, size_t size) {
    return to + copy_and_pad(to, from, size);
}

char *strncpy(char *to, const char *from, size_t size) {
    copy_and_pad(to, from, size);
    return to;
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t most) {
    *(char *)mempcpy(to + strlen(to), from, strnlen(from, most)) = '\0';
    return to;
}

size_t strlcpy(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (size) {
        size_t kept = length < size ? length : size - 1;
        memcpy(to, from, kept);
        to[kept] = '\0';
    }
    return length;
}

size_t strlcat(char *to, const char *from, size_t size) {
    size_t used = strnlen(to, size);
    return used + strlcpy(to + used, from, size - used);
}

/* Every locale here collates by byte. */
size_t strxfrm(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (length < size)
        memcpy(to, from, length + 1);
    return length;
}

static char *duplicate(const char *text, size_t length) {
    char *copy = malloc(length + 1);
    if (!copy)
        return NULL;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *strdup(const char *text) {
    return duplicate(text, strlen(text));
}

char *strndup(const char *text, size_t most) {
    return duplicate(text, strnlen(text, most));
}
