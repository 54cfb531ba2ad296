/* The payload of a NaN, from the text in "nan(...)". */
#pragma once
#include <stdint.h>

#include "libc/number/text.h"

/* Reads letters, digits and underscores. They give the bits below the quiet one of a format with `precision`
   bits if they are a number as strtoull reads it, and zero if not. */
uint64_t __read_payload(struct text *text, int precision);

/* What nan() makes of its argument. */
static inline uint64_t payload_of(const char *tag, int precision) {
    struct text text = {tag, false};
    uint64_t payload = __read_payload(&text, precision);
    return text_peek(&text) ? 0 : payload;
}
