/* UDP's socket options and header. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <stdint.h>

#define SOL_UDP 17
#define UDP_CORK 1
#define UDP_SEGMENT 103
#define UDP_GRO 104

/* The fields have BSD's names and Linux's. */
__extension__ struct udphdr {
    union {
        struct {
            uint16_t uh_sport, uh_dport, uh_ulen, uh_sum;
        };
        struct {
            uint16_t source, dest, len, check;
        };
    };
};
