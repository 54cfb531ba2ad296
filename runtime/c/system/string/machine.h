/* The loops that each architecture supplies, and that the string functions expand in place:
   find_zero, find_byte, find_byte_or_zero, byte_in_32, move_16_or_more and fill_16_or_more. */
#pragma once
#ifdef __x86_64__
#include "system/string/x86_64/find.h"
#else
#include "system/string/words/words.h"
#endif

INLINE size_t length_of(const char *text) {
    return find_zero(text, 0, NO_LIMIT);
}

INLINE size_t bounded_length_of(const char *text, size_t most) {
    size_t length = most ? find_zero(text, 0, most) : 0;
    return length < most ? length : most;
}
