/* Internet addresses of either family. */
#pragma once
#include <netinet/in.h>
#include <stdbool.h>

#include "system/linux/digits.h"

/* Both families keep the port in the same place. */
union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static inline bool is_internet(int family) {
    return family == AF_INET || family == AF_INET6;
}

static inline size_t address_size(int family) {
    return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

static inline socklen_t socket_address_size(const union address *address) {
    return address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
}

static inline unsigned char *address_bytes(const union address *address) {
    return address->any.sa_family == AF_INET ? (void *)&address->v4.sin_addr : (void *)&address->v6.sin6_addr;
}

/* Whether the address means something only together with an interface. */
static inline bool needs_interface(const struct in6_addr *address) {
    return IN6_IS_ADDR_LINKLOCAL(address) || IN6_IS_ADDR_MC_LINKLOCAL(address);
}

/* These leave the port zero. Text is a loose IPv4 address, or an IPv6 one with an optional %interface. */
void __set_address(union address *address, int family, const void *bytes);
bool __parse_address(union address *address, const char *text);

/* Turns a.b.c.d into ::ffff:a.b.c.d, and leaves an IPv6 address alone. */
void __map_to_ipv6(union address *address);

/* Reads one to four numbers in C's notation, of which the last fills the rest. Returns their end, or null. */
const char *__read_loose_ipv4(const char *text, struct in_addr *address);

/* The only family in which the machine has addresses beside its loopback's, or else AF_UNSPEC. */
int __only_configured_family(void);
