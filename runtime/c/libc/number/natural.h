/* Natural numbers of many words, with the few operations that exact conversion between binary and decimal
   needs. Words have 32 bits, so that no target needs wider arithmetic than 64. */
#pragma once
#include <float.h>
#include <stdbool.h>
#include <stdint.h>

/* No long double, and no point halfway between two, has more significant decimal digits than this. */
enum { MAX_SIGNIFICANT_DIGITS = (LDBL_MANT_DIG * 10 - LDBL_MIN_EXP * 7) / 10 + 2 };
/* Room for that many digits at 10/3 bits each, and for a significand more. */
enum { NATURAL_WORDS = (MAX_SIGNIFICANT_DIGITS * 10 / 3 + 2 * LDBL_MANT_DIG) / 32 + 8 };

/* The largest power of ten in a word. */
enum { CHUNK_DIGITS = 9, CHUNK = 1000000000 };

struct natural {
    int length;                    /* the highest word is not zero, so zero has no words */
    uint32_t words[NATURAL_WORDS]; /* the lowest first */
};

/* n = n * factor + addend */
void __natural_multiply_add(struct natural *n, uint32_t factor, uint32_t addend);
void __natural_shift_left(struct natural *n, int bits);
/* Returns whether any bit that fell off was set. */
bool __natural_shift_right(struct natural *n, int bits);

static inline void natural_trim(struct natural *n) {
    while (n->length > 0 && n->words[n->length - 1] == 0)
        n->length--;
}

static inline uint32_t natural_word(const struct natural *n, int index) {
    return index < n->length ? n->words[index] : 0;
}

static inline int natural_bits(const struct natural *n) {
    return n->length ? 32 * n->length - __builtin_clz(n->words[n->length - 1]) : 0;
}

/* Returns the remainder. It is inline so that a constant divisor becomes a multiplication. */
static inline __attribute__((always_inline)) uint32_t natural_divide(struct natural *n, uint32_t divisor) {
    uint64_t remainder = 0;
    for (int i = n->length - 1; i >= 0; i--) {
        uint64_t dividend = remainder << 32 | n->words[i], quotient = dividend / divisor;
        n->words[i] = quotient;
        remainder = dividend - quotient * divisor;
    }
    natural_trim(n);
    return remainder;
}
