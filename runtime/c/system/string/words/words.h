/* The loops behind the string functions, in portable C that takes a little-endian word at a time. */
#pragma once
#include "system/string/common.h"
#include "system/string/unaligned.h"

#ifdef __wasm__
#include "system/wasip1/instructions.h"

/* From this size on, the engine's own routines make up for what it costs to enter them. */
enum { LEAST_BULK = 128 };
#endif

enum { WORD = 8, PAIR = 2 * WORD };

#define LOW_BITS 0x7f7f7f7f7f7f7f7fULL

INLINE uint64_t widen_word(uint32_t word) {
    return (uint64_t)word << 32 | word;
}

/* Sets the top bit of each byte that is zero, and no other. */
INLINE uint64_t zeros_in(uint64_t bytes) {
    return ~(((bytes & LOW_BITS) + LOW_BITS) | bytes | LOW_BITS);
}

/* The offset of the first byte that is not zero. There must be one. */
INLINE size_t first_hit(uint64_t hits) {
    return __builtin_ctzll(hits) / 8;
}

/* Defines find_NAME, which returns the offset of the first byte that HITS marks. If there is none below
   `limit`, which is not zero, the result is `limit` or more. It reads aligned words, and so beyond a string's
   ends, but never from a page that holds none of the string. */
#define DEFINE_FIND(NAME, HITS) \
    INLINE size_t find_##NAME(const char *text, uint32_t word, size_t limit) { \
        size_t skew = (uintptr_t)text % WORD, at = WORD - skew; \
        uint64_t wanted = widen_word(word), bytes = WORD_64(text - skew), hits = (HITS) >> 8 * skew; \
        if (hits) \
            return first_hit(hits); \
        for (; at < limit; at += WORD) { \
            bytes = WORD_64(text + at); \
            if ((hits = (HITS))) \
                return at + first_hit(hits); \
        } \
        return at; \
    }

DEFINE_FIND(zero, zeros_in(bytes))
DEFINE_FIND(byte, zeros_in(bytes ^ wanted))
DEFINE_FIND(byte_or_zero, zeros_in(bytes) | zeros_in(bytes ^ wanted))

/* A bit for each of the 32 bytes from offset `at` that is the one which `word` repeats. */
INLINE uint32_t byte_in_32(const char *text, uint32_t word, size_t at) {
    /* Multiplying by this gathers the top bits of all bytes in the highest. */
    const uint64_t gather = 0x0002040810204081;
    uint32_t hits = 0;
    for (int i = 0; i < BLOCK; i += WORD)
        hits |= (uint32_t)(zeros_in(WORD_64(text + at + i) ^ widen_word(word)) * gather >> 56) << i;
    return hits;
}

struct word_pair {
    uint64_t first, second;
};

INLINE struct word_pair load_pair(const char *from) {
    return (struct word_pair){WORD_64(from), WORD_64(from + WORD)};
}

INLINE void store_pair(char *to, struct word_pair pair) {
    WORD_64(to) = pair.first;
    WORD_64(to + WORD) = pair.second;
}

/* Moves the pairs at the two ends, and aligned pairs between them in the direction that is safe for an
   overlap. */
INLINE void move_16_or_more(char *to, const char *from, size_t size) {
#ifdef __wasm__
    if (size >= LEAST_BULK) {
        __wasm32_memory_copy(to, from, size);
        return;
    }
#endif
    size_t last = size - PAIR;
    struct word_pair head = load_pair(from), tail = load_pair(from + last);
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        for (size_t at = PAIR - (uintptr_t)to % PAIR; at < last; at += PAIR)
            store_pair(to + at, load_pair(from + at));
    } else {
        for (ptrdiff_t at = last - ((uintptr_t)to + size) % PAIR; at > 0; at -= PAIR)
            store_pair(to + at, load_pair(from + at));
    }
    store_pair(to, head);
    store_pair(to + last, tail);
}

INLINE void fill_16_or_more(char *to, uint32_t word, size_t size) {
#ifdef __wasm__
    if (size >= LEAST_BULK) {
        __wasm32_memory_fill(to, word, size);
        return;
    }
#endif
    struct word_pair pair = {widen_word(word), widen_word(word)};
    size_t last = size - PAIR;
    store_pair(to, pair);
    for (size_t at = PAIR - (uintptr_t)to % PAIR; at < last; at += PAIR)
        store_pair(to + at, pair);
    store_pair(to + last, pair);
}
