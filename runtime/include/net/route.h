/* What SIOCADDRT and SIOCDELRT take. */
#pragma once
#include <netinet/in.h>

#define RTF_UP 0x1
#define RTF_GATEWAY 0x2
#define RTF_HOST 0x4
#define RTF_REINSTATE 0x8
#define RTF_DYNAMIC 0x10
#define RTF_MODIFIED 0x20
#define RTF_MTU 0x40
#define RTF_MSS RTF_MTU
#define RTF_WINDOW 0x80
#define RTF_IRTT 0x100
#define RTF_REJECT 0x200
#define RTF_DEFAULT 0x10000
#define RTF_ADDRCONF 0x40000
#define RTF_NONEXTHOP 0x200000
#define RTF_CACHE 0x1000000

struct rtentry {
    unsigned long __unused;
    struct sockaddr rt_dst, rt_gateway, rt_genmask;
    unsigned short rt_flags;
    unsigned long __reserved[2];
    short rt_metric;
    char *rt_dev;
    unsigned long rt_mtu, rt_window;
    unsigned short rt_irtt;
};
#define rt_mss rt_mtu

struct in6_rtmsg {
    struct in6_addr rtmsg_dst, rtmsg_src, rtmsg_gateway;
    uint32_t rtmsg_type;
    uint16_t rtmsg_dst_len, rtmsg_src_len;
    uint32_t rtmsg_metric;
    unsigned long rtmsg_info;
    uint32_t rtmsg_flags;
    int rtmsg_ifindex;
};
