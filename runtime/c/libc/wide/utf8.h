/* Whole characters of UTF-8 and UTF-16, for the loops that must be fast. */
#pragma once
#include "libc/wide/encoding.h"

enum { CONTINUATION = 0x80, CONTINUATION_BITS = 6, CONTINUATION_MASK = 0x3f };
enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SURROGATES_END = 0xe000, SURROGATE_BITS = 10 };
enum { TWO_BYTES_END = 0x800, BASIC_PLANE_END = 0x10000 };
enum { FIRST_OF_TWO = 0xc2, FIRST_OF_THREE = 0xe0, FIRST_OF_FOUR = 0xf0, FIRST_BYTES_END = 0xf5 };

/* What a reader or writer answers in place of a size. */
enum { MALFORMED = -1, CUT_SHORT = -2, NO_ROOM = -3, UNREPRESENTABLE = -4 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE bool is_scalar_value(unsigned c) {
    return __builtin_expect(c < HIGH_SURROGATES, 1) || c - SURROGATES_END < UNICODE_END - SURROGATES_END;
}

ALWAYS_INLINE bool is_continuation(unsigned char byte) {
    return (byte & ~CONTINUATION_MASK) == CONTINUATION;
}

ALWAYS_INLINE int utf8_size(unsigned c) {
    return c < ASCII_END ? 1 : c < TWO_BYTES_END ? 2 : c < BASIC_PLANE_END ? 3 : 4;
}

/* Zero if no character starts with the byte. */
ALWAYS_INLINE int utf8_size_from(unsigned char first) {
    if (first < FIRST_OF_TWO || first >= FIRST_BYTES_END)
        return first < ASCII_END;
    return first < FIRST_OF_THREE ? 2 : first < FIRST_OF_FOUR ? 3 : 4;
}

ALWAYS_INLINE bool utf8_is_valid(unsigned c, int size) {
    return utf8_size(c) == size && is_scalar_value(c);
}

ALWAYS_INLINE unsigned char continuation(unsigned c, int from_end) {
    return CONTINUATION | (c >> from_end * CONTINUATION_BITS & CONTINUATION_MASK);
}

ALWAYS_INLINE int utf8_write_sized(unsigned char *bytes, size_t room, unsigned c, int size) {
    if (__builtin_expect(room < (size_t)size, 0))
        return NO_ROOM;
    bytes[0] = size == 1 ? c : 0xff00 >> size | c >> (size - 1) * CONTINUATION_BITS;
    if (size > 3)
        bytes[size - 3] = continuation(c, 2);
    if (size > 2)
        bytes[size - 2] = continuation(c, 1);
    if (size > 1)
        bytes[size - 1] = continuation(c, 0);
    return size;
}

/* Each size gets straight code of its own. */
ALWAYS_INLINE int utf8_write(unsigned char *bytes, size_t room, unsigned c) {
    return c < ASCII_END         ? utf8_write_sized(bytes, room, c, 1)
           : c < TWO_BYTES_END   ? utf8_write_sized(bytes, room, c, 2)
           : c < BASIC_PLANE_END ? utf8_write_sized(bytes, room, c, 3)
                                 : utf8_write_sized(bytes, room, c, 4);
}

/* There is at least one byte. It never reads beyond a null. The common sizes go without the loop. */
ALWAYS_INLINE int utf8_read(const unsigned char *bytes, size_t available, unsigned *c) {
    *c = *bytes;
    if (*c < ASCII_END)
        return 1;
    if (*c - FIRST_OF_TWO < FIRST_OF_THREE - FIRST_OF_TWO && available >= 2 && is_continuation(bytes[1])) {
        *c = (*c & 0x1f) << CONTINUATION_BITS | (bytes[1] & CONTINUATION_MASK);
        return 2;
    }
    if (*c >> 4 == FIRST_OF_THREE >> 4 && available >= 3 && is_continuation(bytes[1]) &&
        is_continuation(bytes[2])) {
        *c = (*c & 0xf) << CONTINUATION_BITS | (bytes[1] & CONTINUATION_MASK);
        *c = *c << CONTINUATION_BITS | (bytes[2] & CONTINUATION_MASK);
        return *c >= TWO_BYTES_END && is_scalar_value(*c) ? 3 : MALFORMED;
    }
    int size = utf8_size_from(*bytes);
    *c &= 0x7f >> size;
    for (int i = 1; i < size; i++) {
        if ((size_t)i == available)
            return CUT_SHORT;
        if (!is_continuation(bytes[i]))
            return MALFORMED;
        *c = *c << CONTINUATION_BITS | (bytes[i] & CONTINUATION_MASK);
    }
    return utf8_is_valid(*c, size) ? size : MALFORMED;
}

/* Reads a character of a pattern or its subject, and returns its size. In UTF-8, a byte that is no part of
   one stands for itself, with a value beyond Unicode's. */
int __read_character(const void *bytes, size_t available, bool is_utf8, unsigned *c);

ALWAYS_INLINE unsigned high_surrogate(unsigned c) {
    return HIGH_SURROGATES + ((c - BASIC_PLANE_END) >> SURROGATE_BITS);
}

ALWAYS_INLINE unsigned low_surrogate(unsigned c) {
    return LOW_SURROGATES + (c & ((1 << SURROGATE_BITS) - 1));
}

ALWAYS_INLINE bool is_high_surrogate(unsigned unit) {
    return unit >= HIGH_SURROGATES && unit < LOW_SURROGATES;
}

ALWAYS_INLINE bool is_low_surrogate(unsigned unit) {
    return unit >= LOW_SURROGATES && unit < SURROGATES_END;
}

ALWAYS_INLINE unsigned join_surrogates(unsigned high, unsigned low) {
    return BASIC_PLANE_END + ((high - HIGH_SURROGATES) << SURROGATE_BITS) + (low - LOW_SURROGATES);
}
