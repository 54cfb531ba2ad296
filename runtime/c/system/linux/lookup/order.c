/* The order in which a host's addresses should be tried, by rules 1, 2, 5, 6 and 8 of RFC 6724. Otherwise they
   stay as they came, so that a server can spread its load by rotating them. */
#include <string.h>

#include "system/linux/lookup/host.h"
#include "system/unix/kernel.h"

enum { LINK_SCOPE = 2, SITE_SCOPE = 5, GLOBAL_SCOPE = 14, WIDEST_SCOPE = 15, ANY_PORT = 9 };

/* A rank has these bits, then the precedence, then the narrowness of the scope. */
enum { IS_REACHABLE = 1 << 12, SHARES_SCOPE = 1 << 11, SHARES_POLICY = 1 << 10, PRECEDENCE_SHIFT = 4 };

/* The precedence of an IPv6 address. The kinds that have one precedence stand for the RFC's labels too. */
static int precedence(const struct in6_addr *address) {
    uint32_t start = ntohl(address->s6_addr32[0]);
    if (IN6_IS_ADDR_LOOPBACK(address))
        return 50;
    if (IN6_IS_ADDR_V4MAPPED(address))
        return 35;
    if (start >> 16 == 0x2002) /* 6to4 */
        return 30;
    if (start == 0x20010000) /* Teredo */
        return 5;
    if (start >> 25 == 0xfc >> 1) /* unique local */
        return 3;
    return !start || IN6_IS_ADDR_SITELOCAL(address) ? 1 : 40;
}

static int scope(const struct in6_addr *address) {
    const uint8_t *ipv4 = address->s6_addr + 12;
    if (IN6_IS_ADDR_V4MAPPED(address))
        return ipv4[0] == IN_LOOPBACKNET || (ipv4[0] == 169 && ipv4[1] == 254) ? LINK_SCOPE : GLOBAL_SCOPE;
    if (IN6_IS_ADDR_MULTICAST(address))
        return address->s6_addr[1] & WIDEST_SCOPE;
    if (IN6_IS_ADDR_LINKLOCAL(address) || IN6_IS_ADDR_LOOPBACK(address))
        return LINK_SCOPE;
    return IN6_IS_ADDR_SITELOCAL(address) ? SITE_SCOPE : GLOBAL_SCOPE;
}

/* Connecting a datagram socket sends nothing, but makes the kernel choose a route. */
static bool find_source(union address destination, union address *source) {
    socklen_t size = sizeof *source;
    long fd = KERNEL(socket, destination.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    destination.v4.sin_port = htons(ANY_PORT);
    bool is_found = KERNEL(connect, fd, &destination, socket_address_size(&destination)) == 0 &&
                    KERNEL(getsockname, fd, source, &size) == 0;
    KERNEL(close, fd);
    return is_found;
}

static int rank_of(union address destination) {
    union address source;
    bool is_reachable = find_source(destination, &source);
    __map_to_ipv6(&destination);
    const struct in6_addr *to = &destination.v6.sin6_addr, *from = &source.v6.sin6_addr;
    int rank = precedence(to) << PRECEDENCE_SHIFT | (WIDEST_SCOPE - scope(to));
    if (!is_reachable)
        return rank;
    __map_to_ipv6(&source);
    return rank | IS_REACHABLE | (scope(to) == scope(from)) * SHARES_SCOPE |
           (precedence(to) == precedence(from)) * SHARES_POLICY;
}

void __sort_addresses(struct host *host) {
    int ranks[MOST_ADDRESSES];
    for (int i = 0; i < host->count && host->count > 1; i++) {
        union address address = host->addresses[i];
        int rank = rank_of(address), place = i;
        for (; place > 0 && ranks[place - 1] < rank; place--) {
            ranks[place] = ranks[place - 1];
            host->addresses[place] = host->addresses[place - 1];
        }
        ranks[place] = rank;
        host->addresses[place] = address;
    }
}
