/* The header of an IPv6 packet. */
#pragma once
#include <netinet/in.h>

__extension__ struct ip6_hdr {
    union {
        uint32_t ip6_flow;
        uint8_t ip6_vfc;
    };
    uint16_t ip6_plen;
    uint8_t ip6_nxt, ip6_hlim;
    struct in6_addr ip6_src, ip6_dst;
};
#define ip6_hops ip6_hlim
