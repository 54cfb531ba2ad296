/* getaddrinfo: from the names of a host and a service to the arguments of socket and connect. */
#include <stdlib.h>
#include <string.h>

#include "system/linux/lookup/host.h"
#include "system/linux/table.h"

enum {
    KNOWN_FLAGS = AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_V4MAPPED | AI_ALL | AI_ADDRCONFIG |
                  AI_NUMERICSERV,
    MOST_SERVICES = 3,
};

struct service {
    int type, protocol;
    in_port_t port;
};

/* Each is a block of its own, since any tail of a list may be freed. */
struct node {
    struct addrinfo info;
    union address address;
    char name[];
};

/* Returns the port in the network's order, or -1. */
static int find_port(const char *name, const char *protocol) {
    struct servent entry;
    return __has_entry(&__services, &(struct key){name, 0, protocol}, &entry) ? entry.s_port : -1;
}

/* Returns how many kinds of socket suit the hints and the service, or an error. */
static int find_services(struct service *services, const char *name, const struct addrinfo *hints) {
    static const struct {
        unsigned char type, protocol;
        char name[8];
    } kinds[] = {
        {SOCK_STREAM, IPPROTO_TCP, "tcp"},   {SOCK_DGRAM, IPPROTO_UDP, "udp"},
        {SOCK_STREAM, IPPROTO_SCTP, "sctp"}, {SOCK_SEQPACKET, IPPROTO_SCTP, "sctp"},
        {SOCK_DGRAM, IPPROTO_UDPLITE, "udplite"}, {SOCK_RAW},
    };
    long number = name && *name ? whole_number(name) : 0;
    bool is_narrowed = hints->ai_socktype || hints->ai_protocol;
    int count = 0, error = EAI_SOCKTYPE;
    if (number < 0 && hints->ai_flags & AI_NUMERICSERV)
        return EAI_NONAME;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !(is_narrowed && error == EAI_SERVICE); i++) {
        int type = kinds[i].type, protocol = kinds[i].protocol ?: hints->ai_protocol;
        bool is_usual = !protocol || protocol == IPPROTO_TCP || protocol == IPPROTO_UDP;
        if (is_narrowed ? (hints->ai_socktype ?: type) != type || (hints->ai_protocol ?: protocol) != protocol
                        : !is_usual)
            continue;
        error = EAI_SERVICE;
        if (number > UINT16_MAX || (type == SOCK_RAW && (is_narrowed ? name && *name : number < 0)))
            continue;
        int port = number < 0 ? find_port(name, kinds[i].name) : htons(number);
        if (port >= 0)
            services[count++] = (struct service){type, protocol, port};
    }
    return count ?: error;
}

/* Without a name, a server is to listen everywhere and a client is to reach this machine. */
static void find_nameless_host(struct host *host, int family, bool is_passive) {
    const char *ipv4 = family == AF_INET6 ? NULL : is_passive ? "0.0.0.0" : "127.0.0.1";
    const char *ipv6 = family == AF_INET ? NULL : is_passive ? "::" : "::1";
    if (ipv4)
        __parse_address(&host->addresses[host->count++], ipv4);
    if (ipv6)
        __parse_address(&host->addresses[host->count++], ipv6);
}

/* Keeps IPv4 addresses, in their mapped form, if all are wanted or if there are no others. */
static void map_addresses(struct host *host, bool wants_all) {
    int kept = 0;
    bool has_ipv6 = false;
    for (int i = 0; i < host->count; i++)
        has_ipv6 |= host->addresses[i].any.sa_family == AF_INET6;
    for (int i = 0; i < host->count; i++) {
        if (wants_all || !has_ipv6 || host->addresses[i].any.sa_family == AF_INET6) {
            host->addresses[kept] = host->addresses[i];
            __map_to_ipv6(&host->addresses[kept++]);
        }
    }
    host->count = kept;
}

static int find_addresses(struct host *host, const char *name, int family, int flags) {
    bool maps = name && family == AF_INET6 && flags & AI_V4MAPPED;
    clear_host(host);
    if (maps)
        family = AF_UNSPEC;
    if (name && __parse_address(host->addresses, name)) {
        if (family != AF_UNSPEC && family != host->addresses[0].any.sa_family)
            return EAI_ADDRFAMILY;
        host->count = 1;
    } else if (name && flags & AI_NUMERICHOST) {
        return EAI_NONAME;
    } else {
        int configured = flags & AI_ADDRCONFIG ? __only_configured_family() : AF_UNSPEC;
        if (family != AF_UNSPEC && configured != AF_UNSPEC && family != configured)
            return EAI_NONAME;
        int error = name ? __find_host(host, name, family ?: configured) : 0;
        if (error)
            return error;
        if (!name)
            find_nameless_host(host, family ?: configured, flags & AI_PASSIVE);
    }
    if (maps)
        map_addresses(host, flags & AI_ALL);
    if (name || !(flags & AI_PASSIVE))
        __sort_addresses(host);
    return 0;
}

static struct addrinfo *new_node(const union address *address, struct service service, int flags,
                                 const char *name) {
    struct node *node = malloc(sizeof *node + (name ? strlen(name) + 1 : 0));
    if (!node)
        return NULL;
    node->address = *address;
    node->address.v4.sin_port = service.port;
    node->info = (struct addrinfo){flags, address->any.sa_family, service.type, service.protocol,
                                   socket_address_size(address), &node->address.any,
                                   name ? strcpy(node->name, name) : NULL};
    return &node->info;
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **result) {
    struct addrinfo no_hints = {0}, *first = NULL, **end = &first;
    struct service services[MOST_SERVICES];
    struct host host;
    hints = hints ?: &no_hints;
    int flags = hints->ai_flags;
    if (!name && !service)
        return EAI_NONAME;
    if (flags & ~KNOWN_FLAGS || (flags & AI_CANONNAME && !name))
        return EAI_BADFLAGS;
    if (hints->ai_family != AF_UNSPEC && !is_internet(hints->ai_family))
        return EAI_FAMILY;
    int service_count = find_services(services, service, hints);
    int error = service_count < 0 ? service_count : find_addresses(&host, name, hints->ai_family, flags);
    if (error)
        return error;
    const char *official = !(flags & AI_CANONNAME) ? NULL : *host.name ? host.name : name;
    for (int i = 0; i < host.count * service_count; i++, end = &(*end)->ai_next) {
        *end = new_node(&host.addresses[i / service_count], services[i % service_count], flags, official);
        official = NULL; /* only the first has it */
        if (!*end) {
            freeaddrinfo(first);
            return EAI_MEMORY;
        }
    }
    *result = first;
    return 0;
}

void freeaddrinfo(struct addrinfo *node) {
    for (struct addrinfo *next; node; node = next) {
        next = node->ai_next;
        free(node);
    }
}
