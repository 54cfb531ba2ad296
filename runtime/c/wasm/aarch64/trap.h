/* The back end raises trap N with `udf #(0xb100 + N)`, whose encoding is that number itself. */
#pragma once
#include <stdint.h>

/* Any other instruction gives a number that no trap has. */
static inline unsigned trap_number(const uint8_t *code) {
    return *(const uint32_t *)code - 0xb100;
}
