/* The addresses and socket options of the Internet protocols. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <stdint.h>
#include <sys/socket.h>

typedef uint16_t in_port_t;
typedef uint32_t in_addr_t;

struct in_addr {
    in_addr_t s_addr;
};

struct in6_addr {
    union {
        uint8_t __bytes[16];
        uint16_t __halves[8];
        uint32_t __words[4];
    } __parts;
};
#define s6_addr __parts.__bytes
#define s6_addr16 __parts.__halves
#define s6_addr32 __parts.__words

struct sockaddr_in {
    sa_family_t sin_family;
    in_port_t sin_port;
    struct in_addr sin_addr;
    unsigned char sin_zero[8];
} __attribute__((__may_alias__));

struct sockaddr_in6 {
    sa_family_t sin6_family;
    in_port_t sin6_port;
    uint32_t sin6_flowinfo;
    struct in6_addr sin6_addr;
    uint32_t sin6_scope_id;
} __attribute__((__may_alias__));

uint32_t htonl(uint32_t);
uint16_t htons(uint16_t);
uint32_t ntohl(uint32_t);
uint16_t ntohs(uint16_t);
#define htonl(value) __builtin_bswap32(value)
#define htons(value) __builtin_bswap16(value)
#define ntohl(value) __builtin_bswap32(value)
#define ntohs(value) __builtin_bswap16(value)

#define INET_ADDRSTRLEN 16
#define INET6_ADDRSTRLEN 46
#define IPPORT_RESERVED 1024

#define INADDR_ANY 0U
#define INADDR_LOOPBACK 0x7f000001U
#define INADDR_ALLHOSTS_GROUP 0xe0000001U
#define INADDR_BROADCAST 0xffffffffU
#define INADDR_NONE 0xffffffffU
#define IN_LOOPBACKNET 127
#define IN_CLASSA_NET 0xff000000
#define IN_CLASSA_NSHIFT 24
#define IN_CLASSA_HOST 0x00ffffff
#define IN_CLASSB_NET 0xffff0000
#define IN_CLASSB_HOST 0x0000ffff
#define IN_CLASSC_NET 0xffffff00
#define IN_CLASSC_HOST 0x000000ff
#define IN_CLASSA(address) ((in_addr_t)(address) >> 31 == 0)
#define IN_CLASSB(address) ((in_addr_t)(address) >> 30 == 2)
#define IN_CLASSC(address) ((in_addr_t)(address) >> 29 == 6)
#define IN_CLASSD(address) ((in_addr_t)(address) >> 28 == 14)
#define IN_MULTICAST(address) IN_CLASSD(address)
#define IN_BADCLASS(address) ((in_addr_t)(address) >> 28 == 15)

extern const struct in6_addr in6addr_any, in6addr_loopback;
#define IN6ADDR_ANY_INIT {{{0}}}
#define IN6ADDR_LOOPBACK_INIT {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}}

#define __IN6_WORD(address, nth) ntohl(((const struct in6_addr *)(address))->s6_addr32[nth])
#define __IN6_STARTS(address, third) \
    (!__IN6_WORD(address, 0) && !__IN6_WORD(address, 1) && __IN6_WORD(address, 2) == (third))
#define __IN6_REACHES(address, scope) ((__IN6_WORD(address, 0) >> 16 & 0xff0f) == (0xff00 | (scope)))
#define IN6_IS_ADDR_UNSPECIFIED(address) (__IN6_STARTS(address, 0) && __IN6_WORD(address, 3) == 0)
#define IN6_IS_ADDR_LOOPBACK(address) (__IN6_STARTS(address, 0) && __IN6_WORD(address, 3) == 1)
#define IN6_IS_ADDR_V4COMPAT(address) (__IN6_STARTS(address, 0) && __IN6_WORD(address, 3) > 1)
#define IN6_IS_ADDR_V4MAPPED(address) __IN6_STARTS(address, 0xffff)
#define IN6_IS_ADDR_LINKLOCAL(address) (__IN6_WORD(address, 0) >> 22 == 0xfe80 >> 6)
#define IN6_IS_ADDR_SITELOCAL(address) (__IN6_WORD(address, 0) >> 22 == 0xfec0 >> 6)
#define IN6_IS_ADDR_MULTICAST(address) (__IN6_WORD(address, 0) >> 24 == 0xff)
#define IN6_IS_ADDR_MC_NODELOCAL(address) __IN6_REACHES(address, 1)
#define IN6_IS_ADDR_MC_LINKLOCAL(address) __IN6_REACHES(address, 2)
#define IN6_IS_ADDR_MC_SITELOCAL(address) __IN6_REACHES(address, 5)
#define IN6_IS_ADDR_MC_ORGLOCAL(address) __IN6_REACHES(address, 8)
#define IN6_IS_ADDR_MC_GLOBAL(address) __IN6_REACHES(address, 14)
#define IN6_ARE_ADDR_EQUAL(a, b) (!__builtin_memcmp(a, b, sizeof(struct in6_addr)))

#define IPPROTO_IP 0
#define IPPROTO_HOPOPTS 0
#define IPPROTO_ICMP 1
#define IPPROTO_IGMP 2
#define IPPROTO_IPIP 4
#define IPPROTO_TCP 6
#define IPPROTO_EGP 8
#define IPPROTO_PUP 12
#define IPPROTO_UDP 17
#define IPPROTO_IDP 22
#define IPPROTO_DCCP 33
#define IPPROTO_IPV6 41
#define IPPROTO_ROUTING 43
#define IPPROTO_FRAGMENT 44
#define IPPROTO_GRE 47
#define IPPROTO_ESP 50
#define IPPROTO_AH 51
#define IPPROTO_ICMPV6 58
#define IPPROTO_NONE 59
#define IPPROTO_DSTOPTS 60
#define IPPROTO_SCTP 132
#define IPPROTO_UDPLITE 136
#define IPPROTO_RAW 255
#define IPPROTO_MPTCP 262
#define SOL_IP 0
#define SOL_IPV6 41
#define SOL_ICMPV6 58

#define IP_TOS 1
#define IP_TTL 2
#define IP_HDRINCL 3
#define IP_OPTIONS 4
#define IP_PKTINFO 8
#define IP_MTU_DISCOVER 10
#define IP_RECVERR 11
#define IP_RECVTTL 12
#define IP_RECVTOS 13
#define IP_MTU 14
#define IP_FREEBIND 15
#define IP_TRANSPARENT 19
#define IP_BIND_ADDRESS_NO_PORT 24
#define IP_MULTICAST_IF 32
#define IP_MULTICAST_TTL 33
#define IP_MULTICAST_LOOP 34
#define IP_ADD_MEMBERSHIP 35
#define IP_DROP_MEMBERSHIP 36
#define IP_ADD_SOURCE_MEMBERSHIP 39
#define IP_DROP_SOURCE_MEMBERSHIP 40
#define IP_PMTUDISC_DONT 0
#define IP_PMTUDISC_WANT 1
#define IP_PMTUDISC_DO 2
#define IP_PMTUDISC_PROBE 3
#define MCAST_JOIN_GROUP 42
#define MCAST_LEAVE_GROUP 45
#define MCAST_JOIN_SOURCE_GROUP 46
#define MCAST_LEAVE_SOURCE_GROUP 47

#define IPV6_CHECKSUM 7
#define IPV6_UNICAST_HOPS 16
#define IPV6_MULTICAST_IF 17
#define IPV6_MULTICAST_HOPS 18
#define IPV6_MULTICAST_LOOP 19
#define IPV6_JOIN_GROUP 20
#define IPV6_LEAVE_GROUP 21
#define IPV6_ADD_MEMBERSHIP IPV6_JOIN_GROUP
#define IPV6_DROP_MEMBERSHIP IPV6_LEAVE_GROUP
#define IPV6_MTU_DISCOVER 23
#define IPV6_MTU 24
#define IPV6_RECVERR 25
#define IPV6_V6ONLY 26
#define IPV6_RECVPKTINFO 49
#define IPV6_PKTINFO 50
#define IPV6_RECVHOPLIMIT 51
#define IPV6_HOPLIMIT 52
#define IPV6_DONTFRAG 62
#define IPV6_RECVTCLASS 66
#define IPV6_TCLASS 67
#define IPV6_TRANSPARENT 75
#define IPV6_FREEBIND 78
#define IPV6_PMTUDISC_DONT 0
#define IPV6_PMTUDISC_WANT 1
#define IPV6_PMTUDISC_DO 2
#define IPV6_PMTUDISC_PROBE 3

struct ip_mreq {
    struct in_addr imr_multiaddr, imr_interface;
};

struct ip_mreqn {
    struct in_addr imr_multiaddr, imr_address;
    int imr_ifindex;
};

struct ip_mreq_source {
    struct in_addr imr_multiaddr, imr_interface, imr_sourceaddr;
};

struct ipv6_mreq {
    struct in6_addr ipv6mr_multiaddr;
    unsigned ipv6mr_interface;
};

struct group_req {
    uint32_t gr_interface;
    struct sockaddr_storage gr_group;
};

struct group_source_req {
    uint32_t gsr_interface;
    struct sockaddr_storage gsr_group, gsr_source;
};

struct in_pktinfo {
    int ipi_ifindex;
    struct in_addr ipi_spec_dst, ipi_addr;
};

struct in6_pktinfo {
    struct in6_addr ipi6_addr;
    unsigned ipi6_ifindex;
};

/* These keep the kernel's headers from defining the same things again. */
#define __UAPI_DEF_IN_ADDR 0
#define __UAPI_DEF_IN_IPPROTO 0
#define __UAPI_DEF_IN_PKTINFO 0
#define __UAPI_DEF_IP_MREQ 0
#define __UAPI_DEF_SOCKADDR_IN 0
#define __UAPI_DEF_IN_CLASS 0
#define __UAPI_DEF_IN6_ADDR 0
#define __UAPI_DEF_SOCKADDR_IN6 0
#define __UAPI_DEF_IPV6_MREQ 0
#define __UAPI_DEF_IPPROTO_V6 0
#define __UAPI_DEF_IPV6_OPTIONS 0
#define __UAPI_DEF_IN6_PKTINFO 0
