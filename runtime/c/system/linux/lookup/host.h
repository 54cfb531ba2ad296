/* Finding what is known of a host: in the hosts file, and then by DNS. Failures are EAI_ codes. */
#pragma once
#include <netdb.h>

#include "system/linux/network/address.h"

enum { HOST_NAME_SIZE = 256, MOST_ADDRESSES = 64 };

/* What does not fit is left out. */
struct host {
    char name[HOST_NAME_SIZE];
    char aliases[4 * HOST_NAME_SIZE]; /* one behind another, each with its null */
    int aliases_size, alias_count, count;
    union address addresses[MOST_ADDRESSES];
};

static inline void clear_host(struct host *host) {
    host->name[0] = host->aliases_size = host->alias_count = host->count = 0;
}

void __add_host_address(struct host *host, const union address *address);

/* The first name is the official one, and later ones are aliases. */
void __add_host_name(struct host *host, const char *name);

/* Finds the addresses in `family`, which may be AF_UNSPEC, for a name that is no address itself.
   The functions by DNS, here and below, need a host that is cleared. */
int __find_host(struct host *host, const char *name, int family);
int __find_host_by_dns(struct host *host, const char *name, int family);

/* Finds the names of an address. */
int __name_host(struct host *host, const union address *address);
int __name_host_by_dns(struct host *host, const union address *address);

/* Puts first the addresses that are the likeliest to work. */
void __sort_addresses(struct host *host);

/* The value of h_errno that stands for a failure. */
int __h_errno_for(int error);

extern const struct table __services;
