/* Making socket addresses. */
#define _GNU_SOURCE
#include "system/linux/network/address.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <string.h>

void __set_address(union address *address, int family, const void *bytes) {
    address->v6 = (struct sockaddr_in6){.sin6_family = family};
    memcpy(address_bytes(address), bytes, address_size(family));
}

void __map_to_ipv6(union address *address) {
    if (address->any.sa_family == AF_INET) {
        uint32_t words[4] = {0, 0, htonl(0xffff), address->v4.sin_addr.s_addr};
        __set_address(address, AF_INET6, words);
    }
}

static bool parse_ipv6(struct sockaddr_in6 *address, const char *text) {
    char bare[INET6_ADDRSTRLEN];
    size_t length = strchrnul(text, '%') - text;
    if (length >= sizeof bare)
        return false;
    *(char *)mempcpy(bare, text, length) = '\0';
    if (!inet_pton(AF_INET6, bare, &address->sin6_addr))
        return false;
    if (!text[length])
        return true;
    long scope = whole_number(text + length + 1);
    if (scope < 0 && needs_interface(&address->sin6_addr))
        scope = (long)if_nametoindex(text + length + 1) ?: -1;
    address->sin6_scope_id = scope;
    return scope >= 0;
}

bool __parse_address(union address *address, const char *text) {
    address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
    if (strchr(text, ':'))
        return parse_ipv6(&address->v6, text);
    address->any.sa_family = AF_INET;
    const char *end = __read_loose_ipv4(text, &address->v4.sin_addr);
    return end && !*end;
}
