/* The control messages of IPv6, and a raw socket's filter for them. */
#pragma once
#include <netinet/in.h>

#define ICMP6_DST_UNREACH 1
#define ICMP6_PACKET_TOO_BIG 2
#define ICMP6_TIME_EXCEEDED 3
#define ICMP6_PARAM_PROB 4
#define ICMP6_ECHO_REQUEST 128
#define ICMP6_ECHO_REPLY 129
#define MLD_LISTENER_QUERY 130
#define MLD_LISTENER_REPORT 131
#define MLD_LISTENER_REDUCTION 132
#define ND_ROUTER_SOLICIT 133
#define ND_ROUTER_ADVERT 134
#define ND_NEIGHBOR_SOLICIT 135
#define ND_NEIGHBOR_ADVERT 136
#define ND_REDIRECT 137

#define ICMP6_DST_UNREACH_NOROUTE 0
#define ICMP6_DST_UNREACH_ADMIN 1
#define ICMP6_DST_UNREACH_BEYONDSCOPE 2
#define ICMP6_DST_UNREACH_ADDR 3
#define ICMP6_DST_UNREACH_NOPORT 4
#define ICMP6_TIME_EXCEED_TRANSIT 0

__extension__ struct icmp6_hdr {
    uint8_t icmp6_type, icmp6_code;
    uint16_t icmp6_cksum;
    union {
        uint32_t icmp6_data32[1], icmp6_mtu;
        uint16_t icmp6_data16[2];
        uint8_t icmp6_data8[4];
    };
};
#define icmp6_id icmp6_data16[0]
#define icmp6_seq icmp6_data16[1]

/* A set bit blocks a type. */
struct icmp6_filter {
    uint32_t icmp6_filt[8];
};

#define ICMP6_FILTER 1
#define ICMP6_FILTER_SETPASSALL(filter) __builtin_memset(filter, 0, sizeof(struct icmp6_filter))
#define ICMP6_FILTER_SETBLOCKALL(filter) __builtin_memset(filter, 0xff, sizeof(struct icmp6_filter))
#define ICMP6_FILTER_SETPASS(type, filter) ((filter)->icmp6_filt[(type) / 32] &= ~(1U << (type) % 32))
#define ICMP6_FILTER_SETBLOCK(type, filter) ((filter)->icmp6_filt[(type) / 32] |= 1U << (type) % 32)
