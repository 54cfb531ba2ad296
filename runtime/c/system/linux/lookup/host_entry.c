/* gethostbyname and its kin, which give a host as a struct hostent. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "system/linux/lookup/host.h"

/* The bytes that `pack` needs, however they are aligned. */
static size_t packed_size(const struct host *host) {
    return (host->alias_count + host->count + 3) * sizeof(char *) +
           host->count * address_size(host->addresses[0].any.sa_family) + host->aliases_size +
           strlen(host->name) + 1;
}

/* The buffer gets the two lists, the addresses, and then the names. */
static struct hostent *pack(const struct host *host, struct hostent *entry, char *buffer) {
    int family = host->addresses[0].any.sa_family, size = address_size(family);
    char **addresses = (char **)(buffer + -(uintptr_t)buffer % sizeof(char *));
    char **aliases = addresses + host->count + 1, *next = (char *)(aliases + host->alias_count + 1);
    for (int i = 0; i < host->count; i++, next += size)
        addresses[i] = memcpy(next, address_bytes(&host->addresses[i]), size);
    memcpy(next, host->aliases, host->aliases_size);
    for (int i = 0; i < host->alias_count; i++, next += strlen(next) + 1)
        aliases[i] = next;
    addresses[host->count] = aliases[host->alias_count] = NULL;
    *entry = (struct hostent){strcpy(next, host->name), aliases, family, size, addresses};
    return entry;
}

static int refuse_family(void) {
    errno = EAFNOSUPPORT;
    return EAI_SYSTEM;
}

static int find_by_name(struct host *host, const char *name, int family) {
    if (!is_internet(family))
        return refuse_family();
    if (!__parse_address(host->addresses, name))
        return __find_host(host, name, family);
    clear_host(host);
    __add_host_name(host, name);
    host->count = 1;
    return host->addresses[0].any.sa_family == family ? 0 : EAI_NONAME;
}

static int find_by_address(struct host *host, const void *bytes, socklen_t size, int family) {
    union address address;
    if (!is_internet(family) || size < address_size(family))
        return refuse_family();
    __set_address(&address, family, bytes);
    return __name_host(host, &address);
}

/* That a host is unknown is no error of the call. */
static int answer_in_buffer(int error, const struct host *host, struct hostent *entry, char *buffer,
                            size_t size, struct hostent **result, int *reason) {
    if (!error && packed_size(host) > size) {
        errno = ERANGE;
        error = EAI_SYSTEM;
    }
    *result = error ? NULL : pack(host, entry, buffer);
    *reason = __h_errno_for(error);
    return *reason == NETDB_INTERNAL ? errno : *reason == TRY_AGAIN ? EAGAIN : 0;
}

static struct hostent *answer_shared(int error, const struct host *host) {
    static struct hostent entry;
    static char *buffer;
    if (!error) {
        free(buffer);
        buffer = malloc(packed_size(host));
    }
    if (!error && buffer)
        return pack(host, &entry, buffer);
    h_errno = __h_errno_for(error ?: EAI_MEMORY);
    return NULL;
}

struct hostent *gethostbyname(const char *name) {
    return gethostbyname2(name, AF_INET);
}

struct hostent *gethostbyname2(const char *name, int family) {
    struct host host;
    return answer_shared(find_by_name(&host, name, family), &host);
}

struct hostent *gethostbyaddr(const void *address, socklen_t size, int family) {
    struct host host;
    return answer_shared(find_by_address(&host, address, size, family), &host);
}

int gethostbyname_r(const char *name, struct hostent *entry, char *buffer, size_t size, struct hostent **result,
                    int *reason) {
    return gethostbyname2_r(name, AF_INET, entry, buffer, size, result, reason);
}

int gethostbyname2_r(const char *name, int family, struct hostent *entry, char *buffer, size_t size,
                     struct hostent **result, int *reason) {
    struct host host;
    return answer_in_buffer(find_by_name(&host, name, family), &host, entry, buffer, size, result, reason);
}

int gethostbyaddr_r(const void *address, socklen_t address_size, int family, struct hostent *entry,
                    char *buffer, size_t size, struct hostent **result, int *reason) {
    struct host host;
    int error = find_by_address(&host, address, address_size, family);
    return answer_in_buffer(error, &host, entry, buffer, size, result, reason);
}
