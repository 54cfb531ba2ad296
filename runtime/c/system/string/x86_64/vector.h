/* The vector instructions behind the string functions on x86-64. Short runs use SSE2, which every
   processor has. Long ones use AVX2 if it is there, since SSE2 moves half as much in a cycle.

   Each piece of code is written once, for a width W that is NARROW (16 bytes) or WIDE (32 bytes). No vector
   register holds anything from one asm statement to the next. */
#pragma once
#include "system/string/common.h"

#define CLOBBERS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "cc", "memory"

#define NARROW_BYTES "16"
#define NARROW_LOAD(address, to) "movdqu " address ", %%xmm" #to "\n"
#define NARROW_STORE(from, address) "movdqu %%xmm" #from ", " address "\n"
#define NARROW_COPY(from, to) "movdqa %%xmm" #from ", %%xmm" #to "\n"
#define NARROW_OP(name, from, to) #name " %%xmm" #from ", %%xmm" #to "\n"
#define NARROW_SPREAD(word, to) "movd " word ", %%xmm" #to "\n" "pshufd $0, %%xmm" #to ", %%xmm" #to "\n"
#define NARROW_END ""

#define WIDE_BYTES "32"
#define WIDE_LOAD(address, to) "vmovdqu " address ", %%ymm" #to "\n"
#define WIDE_STORE(from, address) "vmovdqu %%ymm" #from ", " address "\n"
#define WIDE_COPY(from, to) "vmovdqa %%ymm" #from ", %%ymm" #to "\n"
#define WIDE_OP(name, from, to) "v" #name " %%ymm" #from ", %%ymm" #to ", %%ymm" #to "\n"
#define WIDE_SPREAD(word, to) "vmovd " word ", %%xmm" #to "\n" "vpbroadcastb %%xmm" #to ", %%ymm" #to "\n"
#define WIDE_END "vzeroupper\n"

enum { WIDE_BLOCK = 64 };

/* Whether AVX2 may be used. The start-up code sets it. */
extern char __has_wide_vectors;

/* Searching. A test loads the bytes at an offset from `a` (and `b`) and leaves a zero in register `r` for
   each hit. Register 0 is zero, 3 and 4 are scratch, and 5 to 7 hold what the test's setup put there. */

#define AT(offset, base) offset "(%[" #base "],%[at])"

#define NO_SETUP(W) ""
#define BYTE_SETUP(W) W##_SPREAD("%k[b]", 5)
#define SAMPLE_SETUP(W) BYTE_SETUP(W) W##_SPREAD("%[first_byte]", 6) W##_SPREAD("%[middle_byte]", 7)
#define CASE_SETUP(W) /* 128 - 'a', 128 + 25, and the bit that makes a letter small */ \
    "mov $0x1f1f1f1f, %[mask]\n" W##_SPREAD("%[mask]", 5) \
    "mov $0x99999999, %[mask]\n" W##_SPREAD("%[mask]", 6) \
    "mov $0x20202020, %[mask]\n" W##_SPREAD("%[mask]", 7)
#define LOWER_BOTH(W, r) /* where register `r` has a letter: only a letter in 3 can then equal it */ \
    W##_COPY(r, 4) W##_OP(por, 7, 4) W##_OP(paddb, 5, 4) W##_OP(pcmpgtb, 6, 4) W##_OP(pandn, 7, 4) \
    W##_OP(por, 4, r) W##_OP(por, 4, 3)

#define TEST_ZERO(W, offset, r) W##_LOAD(AT(offset, a), r)
#define TEST_BYTE(W, offset, r) W##_LOAD(AT(offset, a), r) W##_OP(pxor, 5, r)
#define TEST_BYTE_OR_ZERO(W, offset, r) \
    TEST_ZERO(W, offset, r) W##_COPY(r, 3) W##_OP(pxor, 5, 3) W##_OP(pminub, 3, r)

#define ALSO_BYTE(W, address, byte, r) W##_LOAD(address, 3) W##_OP(pxor, byte, 3) W##_OP(por, 3, r)
#define ALSO_EARLIER_BYTES(W, offset, r) \
    ALSO_BYTE(W, AT(offset, firsts), 6, r) ALSO_BYTE(W, AT(offset, middles), 7, r)
#define TEST_SAMPLE(W, offset, r) TEST_BYTE(W, offset, r) ALSO_EARLIER_BYTES(W, offset, r)
#define TEST_SAMPLE_OR_ZERO(W, offset, r) \
    TEST_ZERO(W, offset, r) W##_COPY(r, 4) W##_OP(pxor, 5, 4) ALSO_EARLIER_BYTES(W, offset, 4) \
    W##_OP(pminub, 4, r)

#define LOAD_BOTH(W, offset, r) W##_LOAD(AT(offset, a), r) W##_LOAD(AT(offset, b), 3)
#define DIFFERENT_OR_ZERO(W, r) W##_OP(pcmpeqb, r, 3) W##_OP(pminub, 3, r)
#define TEST_DIFFERENT(W, offset, r) LOAD_BOTH(W, offset, r) W##_OP(pcmpeqb, 3, r)
#define TEST_DIFFERENT_OR_ZERO(W, offset, r) LOAD_BOTH(W, offset, r) DIFFERENT_OR_ZERO(W, r)
#define TEST_DIFFERENT_LETTER_OR_ZERO(W, offset, r) \
    LOAD_BOTH(W, offset, r) LOWER_BOTH(W, r) DIFFERENT_OR_ZERO(W, r)

/* Loops hold two steps. With one, their speed halves when they happen to cross a cache line. */
#define SCAN_STEP(TEST) \
    TEST(WIDE, "", 1) TEST(WIDE, "32", 2) WIDE_OP(pminub, 1, 2) WIDE_OP(pcmpeqb, 0, 2) \
    "vpmovmskb %%ymm2, %[mask]\n" \
    "test %[mask], %[mask]\n" \
    "jnz 2f\n" \
    "add $64, %[at]\n" \
    "cmp %[last], %[at]\n"

/* Defines four functions, in which `b` is a second address, a repeated byte or a sample:
   NAME_in_16, _32 and _64 return a bit for each hit in the bytes from offset `at`.
   NAME_scan needs AVX2. It tests the wide block at `at` and those after it that start no later than `last`.
   It returns whether there was a hit, and moves `at` to the hit or past the blocks. */
#define DEFINE_SEARCH_OF(TYPE, OPERANDS, NAME, SETUP, TEST) \
    INLINE uint32_t NAME##_in_16(const char *a, TYPE b, size_t at) { \
        uint32_t mask; \
        __asm__(NARROW_OP(pxor, 0, 0) SETUP(NARROW) TEST(NARROW, "", 1) NARROW_OP(pcmpeqb, 0, 1) \
                "pmovmskb %%xmm1, %[mask]" \
                : [mask] "=&r"(mask) : [a] "r"(a), OPERANDS, [at] "r"(at) : CLOBBERS); \
        return mask; \
    } \
    INLINE uint32_t NAME##_in_32(const char *a, TYPE b, size_t at) { \
        uint32_t mask, high; \
        __asm__(NARROW_OP(pxor, 0, 0) SETUP(NARROW) TEST(NARROW, "", 1) TEST(NARROW, "16", 2) \
                NARROW_OP(pcmpeqb, 0, 1) NARROW_OP(pcmpeqb, 0, 2) \
                "pmovmskb %%xmm1, %[mask]\n" \
                "pmovmskb %%xmm2, %[high]" \
                : [mask] "=&r"(mask), [high] "=r"(high) : [a] "r"(a), OPERANDS, [at] "r"(at) : CLOBBERS); \
        return mask | high << 16; \
    } \
    INLINE uint64_t NAME##_in_64(const char *a, TYPE b, size_t at) { \
        return NAME##_in_32(a, b, at) | (uint64_t)NAME##_in_32(a, b, at + BLOCK) << BLOCK; \
    } \
    INLINE int NAME##_scan(const char *a, TYPE b, size_t *place, size_t last) { \
        size_t at = *place; \
        uint32_t mask, low; \
        __asm__(WIDE_OP(pxor, 0, 0) SETUP(WIDE) \
                "1:" SCAN_STEP(TEST) \
                "ja 2f\n" SCAN_STEP(TEST) \
                "jbe 1b\n" \
                "2:" WIDE_OP(pcmpeqb, 0, 1) \
                "vpmovmskb %%ymm1, %[low]\n" WIDE_END \
                : [at] "+&r"(at), [mask] "=&r"(mask), [low] "=r"(low) \
                : [a] "r"(a), OPERANDS, [last] "r"(last) : CLOBBERS); \
        *place = mask ? at + __builtin_ctzll(low | (uint64_t)mask << BLOCK) : at; \
        return mask != 0; \
    }

#define WORD_OPERAND [b] "r"(b)
#define SAMPLE_OPERANDS \
    [firsts] "r"(a - b.to_first), [middles] "r"(a - b.to_middle), \
    [first_byte] "r"(b.first), [middle_byte] "r"(b.middle), [b] "r"(b.last)
#define DEFINE_SEARCH(NAME, SETUP, TEST) DEFINE_SEARCH_OF(uintptr_t, WORD_OPERAND, NAME, SETUP, TEST)

DEFINE_SEARCH(zero, NO_SETUP, TEST_ZERO)
DEFINE_SEARCH(byte, BYTE_SETUP, TEST_BYTE)
DEFINE_SEARCH(byte_or_zero, BYTE_SETUP, TEST_BYTE_OR_ZERO)
DEFINE_SEARCH(different, NO_SETUP, TEST_DIFFERENT)
DEFINE_SEARCH(different_or_zero, NO_SETUP, TEST_DIFFERENT_OR_ZERO)
DEFINE_SEARCH(different_letter_or_zero, CASE_SETUP, TEST_DIFFERENT_LETTER_OR_ZERO)
DEFINE_SEARCH_OF(struct sample, SAMPLE_OPERANDS, sample, SAMPLE_SETUP, TEST_SAMPLE)
DEFINE_SEARCH_OF(struct sample, SAMPLE_OPERANDS, sample_or_zero, SAMPLE_SETUP, TEST_SAMPLE_OR_ZERO)

/* The offset of the first of the 16 bytes at `text` that is (or is not) in the string `set`, or 16. The
   terminator and all after it are strangers. 16 bytes of `set` are read, and must hold its terminator.
   This needs SSE4.2, which every processor with AVX2 has. */
#define DEFINE_SET_SEARCH(NAME, MODE) \
    INLINE size_t NAME(const char *text, const char *set) { \
        size_t index; \
        __asm__(NARROW_LOAD("(%[set])", 0) "pcmpistri $" #MODE ", (%[text]), %%xmm0" \
                : "=c"(index) : [text] "r"(text), [set] "r"(set) : CLOBBERS); \
        return index; \
    }

DEFINE_SET_SEARCH(first_member, 0x00)
DEFINE_SET_SEARCH(first_stranger, 0x10)

/* Moving. Every load comes before any store that could overlap it. */

#define HEAD(offset, base) offset "(%[" #base "])"
#define TAIL(offset, base) "-" offset "(%[" #base "],%[size])"
#define MOVE_OPERANDS [to] "r"(to), [from] "r"(from), [size] "r"(size)

#define LOAD_ENDS(W, two) W##_LOAD(HEAD("", from), 0) W##_LOAD(HEAD(W##_BYTES, from), 1) \
    W##_LOAD(TAIL(two, from), 2) W##_LOAD(TAIL(W##_BYTES, from), 3)
#define STORE_ENDS(W, two, a, b, c, d) W##_STORE(a, HEAD("", to)) W##_STORE(b, HEAD(W##_BYTES, to)) \
    W##_STORE(c, TAIL(two, to)) W##_STORE(d, TAIL(W##_BYTES, to))

INLINE void move_16_to_32(char *to, const char *from, size_t size) {
    __asm__ volatile(NARROW_LOAD(HEAD("", from), 0) NARROW_LOAD(TAIL("16", from), 1)
                     NARROW_STORE(0, HEAD("", to)) NARROW_STORE(1, TAIL("16", to))
                     : : MOVE_OPERANDS : CLOBBERS);
}

INLINE void move_32_to_64(char *to, const char *from, size_t size) {
    __asm__ volatile(LOAD_ENDS(NARROW, "32") STORE_ENDS(NARROW, "32", 0, 1, 2, 3)
                     : : MOVE_OPERANDS : CLOBBERS);
}

INLINE void wide_move_64_to_128(char *to, const char *from, size_t size) {
    __asm__ volatile(LOAD_ENDS(WIDE, "64") STORE_ENDS(WIDE, "64", 0, 1, 2, 3) WIDE_END
                     : : MOVE_OPERANDS : CLOBBERS);
}

/* Stores registers `a` and `b` at offset `at` of `to`, and goes round again while `at` is below `end`. */
#define STORE_AND_STEP(W, a, b) W##_STORE(a, AT("", to)) W##_STORE(b, AT(W##_BYTES, to)) \
    "add %[step], %[at]\n" \
    "cmp %[end], %[at]\n" \
    "jb 1b\n"

/* Moves more than four vectors: the pairs at the two ends, and aligned pairs between them, in the direction
   that is safe for an overlap. Going down, `at` ends by wrapping round. */
#define DEFINE_LONG_MOVE(NAME, W, PAIR) \
    INLINE void NAME(char *to, const char *from, size_t size) { \
        size_t at = PAIR - (uintptr_t)to % (PAIR / 2), step = PAIR; \
        if ((uintptr_t)to - (uintptr_t)from < size) { \
            at = size - 2 * PAIR + -((uintptr_t)to + size) % (PAIR / 2); \
            step = -step; \
        } \
        __asm__ volatile(LOAD_ENDS(W, #PAIR) \
                         "1:" W##_LOAD(AT("", from), 4) W##_LOAD(AT(W##_BYTES, from), 5) \
                         STORE_AND_STEP(W, 4, 5) STORE_ENDS(W, #PAIR, 0, 1, 2, 3) W##_END \
                         : [at] "+&r"(at) : MOVE_OPERANDS, [step] "r"(step), [end] "r"(size - PAIR) \
                         : CLOBBERS); \
    }

DEFINE_LONG_MOVE(move_over_64, NARROW, 32)
DEFINE_LONG_MOVE(wide_move_over_128, WIDE, 64)

INLINE void move_16_or_more(char *to, const char *from, size_t size) {
    if (size <= 32)
        move_16_to_32(to, from, size);
    else if (size <= 64)
        move_32_to_64(to, from, size);
    else if (!__has_wide_vectors)
        move_over_64(to, from, size);
    else if (size <= 128)
        wide_move_64_to_128(to, from, size);
    else
        wide_move_over_128(to, from, size);
}

/* Filling, with a byte that `word` repeats. */

#define FILL_OPERANDS [to] "r"(to), [word] "r"(word), [size] "r"(size)

INLINE void fill_16_to_32(char *to, uint32_t word, size_t size) {
    __asm__ volatile(NARROW_SPREAD("%[word]", 0) NARROW_STORE(0, HEAD("", to)) NARROW_STORE(0, TAIL("16", to))
                     : : FILL_OPERANDS : CLOBBERS);
}

INLINE void fill_32_to_64(char *to, uint32_t word, size_t size) {
    __asm__ volatile(NARROW_SPREAD("%[word]", 0) STORE_ENDS(NARROW, "32", 0, 0, 0, 0)
                     : : FILL_OPERANDS : CLOBBERS);
}

INLINE void wide_fill_64_to_128(char *to, uint32_t word, size_t size) {
    __asm__ volatile(WIDE_SPREAD("%[word]", 0) STORE_ENDS(WIDE, "64", 0, 0, 0, 0) WIDE_END
                     : : FILL_OPERANDS : CLOBBERS);
}

#define DEFINE_LONG_FILL(NAME, W, PAIR) \
    INLINE void NAME(char *to, uint32_t word, size_t size) { \
        size_t at = PAIR - (uintptr_t)to % (PAIR / 2); \
        __asm__ volatile(W##_SPREAD("%[word]", 0) STORE_ENDS(W, #PAIR, 0, 0, 0, 0) \
                         "1:" STORE_AND_STEP(W, 0, 0) W##_END \
                         : [at] "+&r"(at) : FILL_OPERANDS, [step] "i"(PAIR), [end] "r"(size - PAIR) \
                         : CLOBBERS); \
    }

DEFINE_LONG_FILL(fill_over_64, NARROW, 32)
DEFINE_LONG_FILL(wide_fill_over_128, WIDE, 64)

INLINE void fill_16_or_more(char *to, uint32_t word, size_t size) {
    if (size <= 32)
        fill_16_to_32(to, word, size);
    else if (size <= 64)
        fill_32_to_64(to, word, size);
    else if (!__has_wide_vectors)
        fill_over_64(to, word, size);
    else if (size <= 128)
        wide_fill_64_to_128(to, word, size);
    else
        wide_fill_over_128(to, word, size);
}
