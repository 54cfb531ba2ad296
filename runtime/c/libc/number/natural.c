/* Arithmetic on natural numbers of many words. */
#include "libc/number/natural.h"

__attribute__((noinline)) void __natural_multiply_add(struct natural *n, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    int length = n->length;
    for (int i = 0; i < length; i++) {
        carry += (uint64_t)n->words[i] * factor;
        n->words[i] = carry;
        carry >>= 32;
    }
    if (carry)
        n->words[n->length++] = carry;
}

void __natural_shift_left(struct natural *n, int bits) {
    int whole = (unsigned)bits / 32, part = (unsigned)bits % 32;
    uint64_t pair = 0;
    for (int i = n->length - 1; i >= 0; i--) {
        pair = pair << 32 | n->words[i];
        n->words[i + whole + 1] = pair >> (32 - part);
    }
    n->words[whole] = pair << part;
    for (int i = 0; i < whole; i++)
        n->words[i] = 0;
    n->length += whole + 1;
    natural_trim(n);
}

bool __natural_shift_right(struct natural *n, int bits) {
    int whole = (unsigned)bits / 32, part = (unsigned)bits % 32;
    uint32_t lost = natural_word(n, whole) & ((1u << part) - 1);
    for (int i = 0; i < whole && i < n->length; i++)
        lost |= n->words[i];
    for (int i = whole; i < n->length; i++)
        n->words[i - whole] = ((uint64_t)natural_word(n, i + 1) << 32 | n->words[i]) >> part;
    n->length = n->length > whole ? n->length - whole : 0;
    natural_trim(n);
    return lost != 0;
}
