/* getnameinfo: from a socket's address to the names of its host and service. */
#include <arpa/inet.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "system/linux/lookup/host.h"
#include "system/linux/table.h"

enum { KNOWN_FLAGS = NI_NUMERICHOST | NI_NUMERICSERV | NI_NOFQDN | NI_NAMEREQD | NI_DGRAM | NI_NUMERICSCOPE };

static int copy_name(char *to, size_t size, const char *name) {
    return memccpy(to, name, '\0', size) ? 0 : EAI_OVERFLOW;
}

static void write_address(char *to, const union address *address, int flags) {
    inet_ntop(address->any.sa_family, address_bytes(address), to, INET6_ADDRSTRLEN);
    if (address->any.sa_family != AF_INET6 || !address->v6.sin6_scope_id)
        return;
    to += strlen(to);
    *to++ = '%';
    if (flags & NI_NUMERICSCOPE || !needs_interface(&address->v6.sin6_addr) ||
        !if_indextoname(address->v6.sin6_scope_id, to))
        __write_digits(to, address->v6.sin6_scope_id, 10);
}

/* The local domain is what follows the first dot of this machine's name. */
static void drop_local_domain(char *name) {
    struct utsname machine;
    uname(&machine);
    char *domain = strchr(name, '.'), *local = strchr(machine.nodename, '.');
    if (domain && local && !strcasecmp(domain, local))
        *domain = '\0';
}

static int write_host(char *to, size_t size, const union address *address, int flags) {
    struct host host;
    int error = flags & NI_NUMERICHOST ? EAI_NONAME : __name_host(&host, address);
    if (error && flags & NI_NAMEREQD)
        return error == EAI_NODATA ? EAI_NONAME : error;
    if (error)
        write_address(host.name, address, flags);
    else if (flags & NI_NOFQDN)
        drop_local_domain(host.name);
    return copy_name(to, size, host.name);
}

static int write_service(char *to, size_t size, in_port_t port, int flags) {
    char digits[sizeof "65535"];
    struct servent entry = {digits};
    struct storage storage = {0};
    struct key key = {NULL, port, flags & NI_DGRAM ? "udp" : "tcp"};
    if (flags & NI_NUMERICSERV || !__find_entry(&__services, &key, &entry, &storage))
        __write_digits(entry.s_name = digits, ntohs(port), 10);
    int error = copy_name(to, size, entry.s_name);
    free(storage.bytes);
    return error;
}

int getnameinfo(const struct sockaddr *given, socklen_t size, char *host, socklen_t host_size, char *service,
                socklen_t service_size, int flags) {
    union address address = {0};
    if (flags & ~KNOWN_FLAGS)
        return EAI_BADFLAGS;
    if (given)
        memcpy(&address, given, size < sizeof address ? size : sizeof address);
    if (!is_internet(address.any.sa_family) || size < socket_address_size(&address))
        return EAI_FAMILY;
    int error = host && host_size ? write_host(host, host_size, &address, flags) : 0;
    if (!error && service && service_size)
        error = write_service(service, service_size, address.v4.sin_port, flags);
    return error;
}
