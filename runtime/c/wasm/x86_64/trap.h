/* The back end raises trap N with `ud1 N(%rax), %eax`. */
#pragma once
#include <stdint.h>

/* Any other instruction gives a number that no trap has. */
static inline unsigned trap_number(const uint8_t *code) {
    return code[0] == 0x0f && code[1] == 0xb9 && code[2] == 0x40 ? code[3] : UINT32_MAX;
}
