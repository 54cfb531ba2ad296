/* Integers at any address, whatever type the memory there has. */
#pragma once
#include <stdint.h>

struct __attribute__((packed, may_alias)) unaligned_16 {
    uint16_t value;
};

struct __attribute__((packed, may_alias)) unaligned_32 {
    uint32_t value;
};

struct __attribute__((packed, may_alias)) unaligned_64 {
    uint64_t value;
};

#define WORD_16(address) (((struct unaligned_16 *)(address))->value)
#define WORD_32(address) (((struct unaligned_32 *)(address))->value)
#define WORD_64(address) (((struct unaligned_64 *)(address))->value)
