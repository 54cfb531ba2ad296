/* The loops behind the string functions, in portable C that takes a chunk of bytes at a time. vector.h or
   word.h says what a chunk is. Comparing two gives marks, and bits_of turns those into BITS_PER_BYTE bits for
   each. */
#pragma once
#ifdef __wasm__
#include "system/string/chunks/word.h"
#include "system/wasip1/instructions.h"

/* From this size on, the engine's own routines make up for what it costs to enter them. */
enum { LEAST_BULK = 128 };
#else
#include "system/string/chunks/vector.h"
#endif

enum { PAIR = 2 * CHUNK };

struct __attribute__((packed, may_alias)) unaligned_chunk {
    chunk value;
};

#define CHUNK_AT(address) (((struct unaligned_chunk *)(address))->value)

/* The offset of the first byte that has a bit. There must be one. */
INLINE size_t first_hit(uint64_t hits) {
    return (size_t)__builtin_ctzll(hits) / BITS_PER_BYTE;
}

INLINE size_t last_hit(uint64_t hits) {
    return highest_bit(hits) / BITS_PER_BYTE;
}

/* Keeps the bits of fewer bytes than a chunk has. */
INLINE uint64_t hits_below(uint64_t hits, size_t size) {
    return hits & ((1ULL << size * BITS_PER_BYTE) - 1);
}

INLINE chunk mark_byte(const char *text, uint32_t word) {
    return mark_equal(CHUNK_AT(text), spread(word));
}

INLINE chunk mark_zero(const char *text, uint32_t unused) {
    return mark_equal(CHUNK_AT(text), (chunk){0});
}

INLINE chunk mark_byte_or_zero(const char *text, uint32_t word) {
    return mark_byte(text, word) | mark_zero(text, 0);
}

INLINE chunk mark_sample(const char *end, struct sample sample) {
    return mark_byte(end - sample.to_first, sample.first) & mark_byte(end - sample.to_middle, sample.middle) &
           mark_byte(end, sample.last);
}

INLINE chunk mark_sample_or_zero(const char *end, struct sample sample) {
    return mark_sample(end, sample) | mark_zero(end, 0);
}

/* Defines find_NAME, as machine.h describes it. It reads aligned chunks. */
#define DEFINE_FIND(NAME, WANTED) \
    INLINE size_t find_##NAME(const char *text, WANTED wanted, size_t limit) { \
        size_t skew = (uintptr_t)text % CHUNK, at = CHUNK - skew; \
        uint64_t hits = bits_of(mark_##NAME(text - skew, wanted)) >> skew * BITS_PER_BYTE; \
        if (hits) \
            return first_hit(hits); \
        for (; at < limit; at += CHUNK) \
            if ((hits = bits_of(mark_##NAME(text + at, wanted)))) \
                return at + first_hit(hits); \
        return at; \
    }

DEFINE_FIND(zero, uint32_t)
DEFINE_FIND(byte, uint32_t)
DEFINE_FIND(byte_or_zero, uint32_t)
DEFINE_FIND(sample, struct sample)
DEFINE_FIND(sample_or_zero, struct sample)

/* The second chunk starts `gap` bytes after the first. */
INLINE void store_pair(char *to, size_t gap, chunk first, chunk second) {
    CHUNK_AT(to) = first;
    CHUNK_AT(to + gap) = second;
}

INLINE void move_pair(char *to, const char *from, size_t gap) {
    store_pair(to, gap, CHUNK_AT(from), CHUNK_AT(from + gap));
}

/* Moves the pairs at the two ends, and aligned pairs between them in the direction that is safe for an
   overlap. Going down, `at` ends by wrapping round. */
INLINE void move_16_or_more(char *to, const char *from, size_t size) {
#ifdef __wasm__
    if (size >= LEAST_BULK) {
        __wasm32_memory_copy(to, from, size);
        return;
    }
#endif
    if (size <= PAIR) {
        move_pair(to, from, size - CHUNK);
        return;
    }
    size_t last = size - PAIR, at = PAIR - (uintptr_t)to % CHUNK, step = PAIR;
    chunk first = CHUNK_AT(from), second = CHUNK_AT(from + CHUNK);
    chunk before_final = CHUNK_AT(from + last), final = CHUNK_AT(from + last + CHUNK);
    if ((uintptr_t)to - (uintptr_t)from < size) {
        at = last - PAIR + -((uintptr_t)to + size) % CHUNK;
        step = -step;
    }
    for (; at < last; at += step)
        move_pair(to + at, from + at, CHUNK);
    store_pair(to, CHUNK, first, second);
    store_pair(to + last, CHUNK, before_final, final);
}

INLINE void fill_16_or_more(char *to, uint32_t word, size_t size) {
#ifdef __wasm__
    if (size >= LEAST_BULK) {
        __wasm32_memory_fill(to, word, size);
        return;
    }
#endif
    chunk bytes = spread(word);
    store_pair(to, size - CHUNK, bytes, bytes);
    if (size <= PAIR)
        return;
    size_t last = size - PAIR;
    for (size_t at = CHUNK - (uintptr_t)to % CHUNK; at < last; at += PAIR)
        store_pair(to + at, CHUNK, bytes, bytes);
    store_pair(to + last, CHUNK, bytes, bytes);
}
