/* The loops that each architecture supplies, and that the string functions expand in place: move_16_or_more,
   fill_16_or_more, and find_ of zero, byte, byte_or_zero, sample and sample_or_zero.

   A find returns the offset of the first hit. If there is none below `limit`, which is not zero, the result
   is `limit` or more. It reads beyond a string's ends, but never from a page that holds none of the string.
   The exception is a search for a sample, which may read up to BLOCK bytes before the first byte that it
   samples. */
#pragma once
#ifdef __x86_64__
#include "system/string/x86_64/find.h"
#else
#include "system/string/chunks/chunks.h"
#endif

INLINE size_t length_of(const char *text) {
    return find_zero(text, 0, NO_LIMIT);
}

INLINE size_t bounded_length_of(const char *text, size_t most) {
    size_t length = most ? find_zero(text, 0, most) : 0;
    return length < most ? length : most;
}
