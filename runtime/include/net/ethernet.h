/* Ethernet's addresses and frames. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <stdint.h>
#include <sys/types.h>

/* The kernel's header has all the protocols, and a program may include it too. */
#if __has_include(<linux/if_ether.h>)
#include <linux/if_ether.h>
#else
#define ETH_ALEN 6
#define ETH_HLEN 14
#define ETH_ZLEN 60
#define ETH_DATA_LEN 1500
#define ETH_FRAME_LEN 1514
#define ETH_P_ALL 0x0003
#define ETH_P_IP 0x0800
#define ETH_P_ARP 0x0806
#define ETH_P_8021Q 0x8100
#define ETH_P_IPV6 0x86DD

struct ethhdr {
    uint8_t h_dest[ETH_ALEN], h_source[ETH_ALEN];
    uint16_t h_proto;
} __attribute__((__packed__));
#endif

#define ETHER_ADDR_LEN ETH_ALEN
#define ETHER_HDR_LEN ETH_HLEN
#define ETHERMTU ETH_DATA_LEN
#define ETHERTYPE_IP ETH_P_IP
#define ETHERTYPE_ARP ETH_P_ARP
#define ETHERTYPE_VLAN ETH_P_8021Q
#define ETHERTYPE_IPV6 ETH_P_IPV6

struct ether_addr {
    uint8_t ether_addr_octet[ETH_ALEN];
};

struct ether_header {
    uint8_t ether_dhost[ETH_ALEN], ether_shost[ETH_ALEN];
    uint16_t ether_type;
} __attribute__((__packed__));
