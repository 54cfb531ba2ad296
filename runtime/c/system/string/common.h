/* What the string functions of every architecture share. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define NO_LIMIT SIZE_MAX

enum { BLOCK = 32, SMALLEST_PAGE = 4096 };

/* Three bytes of a needle, each repeated in a word, and how far back from the last the other two lie. It is
   found at the place of its last byte. */
struct sample {
    uint32_t first, middle, last;
    size_t to_first, to_middle;
};

INLINE size_t left_in_page(const void *address) {
    return SMALLEST_PAGE - (uintptr_t)address % SMALLEST_PAGE;
}

INLINE uint32_t repeat_byte(int byte) {
    return (unsigned char)byte * 0x01010101U;
}

INLINE size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

INLINE int as_is(char byte) {
    return (unsigned char)byte;
}

INLINE int lower_case(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : (unsigned char)byte;
}

INLINE size_t highest_bit(uint64_t bits) {
    return 63 - __builtin_clzll(bits);
}

/* The length of the run of bytes that are all inside `set`, or all outside it. */
size_t __span_by_table(const char *text, const char *set, char is_inside);
