/* The hosts file, whose lines have an address and its names, and the order in which a host is looked for. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "system/linux/lookup/host.h"
#include "system/linux/table.h"

void __add_host_address(struct host *host, const union address *address) {
    for (int i = 0; i < host->count; i++)
        if (!memcmp(&host->addresses[i], address, sizeof *address))
            return;
    if (host->count < MOST_ADDRESSES)
        host->addresses[host->count++] = *address;
}

void __add_host_name(struct host *host, const char *name) {
    size_t size = strlen(name) + 1;
    char *end = host->aliases + host->aliases_size;
    if (!*host->name && size <= sizeof host->name)
        memcpy(host->name, name, size);
    for (char *alias = host->aliases; alias < end; alias += strlen(alias) + 1)
        if (!strcmp(alias, name))
            return;
    if (strcmp(host->name, name) && size <= sizeof host->aliases - host->aliases_size) {
        memcpy(end, name, size);
        host->aliases_size += size;
        host->alias_count++;
    }
}

struct host_line {
    union address address;
    char **names;
};

static FILE *open_hosts(void) {
    return fopen("/etc/hosts", "re");
}

static bool parse_host(char *text, void *entry, char **words, const struct key *key) {
    struct host_line *line = entry;
    line->names = words + 1;
    return __split_list(text, BLANKS, words) > 1 && __parse_address(&line->address, words[0]);
}

static const struct table hosts = {open_hosts, parse_host, BLANKS, true};

static bool has_name(const struct host_line *line, const char *name) {
    for (char **next = line->names; *next; next++)
        if (!strcasecmp(*next, name))
            return true;
    return false;
}

static bool has_address(const struct host_line *line, const union address *address) {
    int family = address->any.sa_family;
    return line->address.any.sa_family == family &&
           !memcmp(address_bytes(&line->address), address_bytes(address), address_size(family));
}

/* Gathers all lines that have the name in the family, or else the first that has the address. */
static bool search_hosts_file(struct host *host, const char *name, int family, const union address *address) {
    struct cursor cursor = {0};
    clear_host(host);
    for (struct host_line line; (name || !host->count) && __next_entry(&hosts, &cursor, &line);) {
        bool is_in_family = family == AF_UNSPEC || family == line.address.any.sa_family;
        if (!(name ? is_in_family && has_name(&line, name) : has_address(&line, address)))
            continue;
        __add_host_address(host, &line.address);
        for (char **next = line.names; *next; next++)
            __add_host_name(host, *next);
    }
    __close_cursor(&cursor);
    free(cursor.storage.bytes);
    return host->count;
}

/* RFC 6761 keeps this name from going to a server. */
static bool find_localhost(struct host *host, const char *name, int family) {
    if (strcasecmp(name, "localhost") && strcasecmp(name, "localhost."))
        return false;
    __add_host_name(host, "localhost");
    if (family != AF_INET6)
        __parse_address(&host->addresses[host->count++], "127.0.0.1");
    if (family != AF_INET)
        __parse_address(&host->addresses[host->count++], "::1");
    return true;
}

int __find_host(struct host *host, const char *name, int family) {
    if (search_hosts_file(host, name, family, NULL) || find_localhost(host, name, family))
        return 0;
    return __find_host_by_dns(host, name, family);
}

int __name_host(struct host *host, const union address *address) {
    union address plain = *address;
    if (address->any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr))
        __set_address(&plain, AF_INET, address_bytes(address) + 12);
    int error = search_hosts_file(host, NULL, AF_UNSPEC, &plain) ? 0 : __name_host_by_dns(host, &plain);
    host->addresses[0] = *address;
    host->count = 1;
    return error;
}

static struct cursor cursor;

struct hostent *gethostent(void) {
    static struct host_line line;
    static struct hostent entry;
    static char *addresses[2];
    if (!__next_entry(&hosts, &cursor, &line))
        return NULL;
    int family = line.address.any.sa_family;
    addresses[0] = (char *)address_bytes(&line.address);
    entry = (struct hostent){line.names[0], line.names + 1, family, address_size(family), addresses};
    return &entry;
}

void sethostent(int stays_open) {
    __close_cursor(&cursor);
}

void endhostent(void) {
    __close_cursor(&cursor);
}
