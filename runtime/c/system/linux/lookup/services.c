/* The names of services, protocols and networks. Their files have lines of a name, a number and aliases. */
#include <netdb.h>
#include <string.h>

#include "system/linux/lookup/host.h"
#include "system/linux/table.h"

enum { NAME, NUMBER, ALIASES };

/* The functions that walk a table, and the state that they share with its searches. */
#define DEFINE_WALK(kind, table) \
    static struct kind##ent shared_##kind; \
    static struct cursor kind##_cursor; \
    struct kind##ent *get##kind##ent(void) { \
        return __next_entry(&table, &kind##_cursor, &shared_##kind); \
    } \
    void set##kind##ent(int stays_open) { \
        __close_cursor(&kind##_cursor); \
    } \
    void end##kind##ent(void) { \
        __close_cursor(&kind##_cursor); \
    } \
    static struct kind##ent *find_##kind(const struct key *key) { \
        return __find_entry(&table, key, &shared_##kind, &kind##_cursor.storage); \
    }

static FILE *open_services(void) {
    return fopen("/etc/services", "re");
}

/* The number is a port and a protocol, as in 80/tcp. An entry has the port in the network's order. */
static bool parse_service(char *line, void *entry, char **words, const struct key *key) {
    if (__split_list(line, BLANKS, words) < ALIASES)
        return false;
    char *protocol = words[NUMBER];
    long port = whole_number(strsep(&protocol, "/"));
    if (port < 0 || port > UINT16_MAX || !protocol || (key && key->protocol && strcmp(key->protocol, protocol)))
        return false;
    *(struct servent *)entry = (struct servent){words[NAME], words + ALIASES, htons(port), protocol};
    return __fits_key(key, htons(port), words[NAME], words + ALIASES);
}

const struct table __services = {open_services, parse_service, BLANKS, true};
DEFINE_WALK(serv, __services)

struct servent *getservbyname(const char *name, const char *protocol) {
    return find_serv(&(struct key){name, 0, protocol});
}

struct servent *getservbyport(int port, const char *protocol) {
    return find_serv(&(struct key){NULL, port, protocol});
}

int getservbyname_r(const char *name, const char *protocol, struct servent *entry, char *buffer, size_t size,
                    struct servent **result) {
    return __find_entry_in(&__services, &(struct key){name, 0, protocol}, entry, buffer, size, result);
}

int getservbyport_r(int port, const char *protocol, struct servent *entry, char *buffer, size_t size,
                    struct servent **result) {
    return __find_entry_in(&__services, &(struct key){NULL, port, protocol}, entry, buffer, size, result);
}

/* Small systems often lack the file, and programs ask for these all the same. */
static FILE *open_protocols(void) {
    static char usual[] = "ip 0 IP\nicmp 1 ICMP\ntcp 6 TCP\nudp 17 UDP\nipv6 41 IPv6\nipv6-icmp 58 IPv6-ICMP";
    return fopen("/etc/protocols", "re") ?: fmemopen(usual, sizeof usual - 1, "r");
}

static bool parse_protocol(char *line, void *entry, char **words, const struct key *key) {
    if (__split_list(line, BLANKS, words) < ALIASES)
        return false;
    long number = whole_number(words[NUMBER]);
    *(struct protoent *)entry = (struct protoent){words[NAME], words + ALIASES, number};
    return number >= 0 && __fits_key(key, number, words[NAME], words + ALIASES);
}

static const struct table protocols = {open_protocols, parse_protocol, BLANKS, true};
DEFINE_WALK(proto, protocols)

struct protoent *getprotobyname(const char *name) {
    return find_proto(&(struct key){name});
}

struct protoent *getprotobynumber(int number) {
    return find_proto(&(struct key){NULL, number});
}

int getprotobyname_r(const char *name, struct protoent *entry, char *buffer, size_t size,
                     struct protoent **result) {
    return __find_entry_in(&protocols, &(struct key){name}, entry, buffer, size, result);
}

int getprotobynumber_r(int number, struct protoent *entry, char *buffer, size_t size,
                       struct protoent **result) {
    return __find_entry_in(&protocols, &(struct key){NULL, number}, entry, buffer, size, result);
}

static FILE *open_networks(void) {
    return fopen("/etc/networks", "re");
}

/* The number is the start of an address, as in 169.254. */
static bool parse_network(char *line, void *entry, char **words, const struct key *key) {
    if (__split_list(line, BLANKS, words) < ALIASES)
        return false;
    uint32_t number = 0;
    for (int i = 0; i < 4; i++) {
        long part = words[NUMBER] ? whole_number(strsep(&words[NUMBER], ".")) : 0;
        if (part < 0 || part > UINT8_MAX)
            return false;
        number = number << 8 | part;
    }
    *(struct netent *)entry = (struct netent){words[NAME], words + ALIASES, AF_INET, number};
    return __fits_key(key, number, words[NAME], words + ALIASES);
}

static const struct table networks = {open_networks, parse_network, BLANKS, true};
DEFINE_WALK(net, networks)

struct netent *getnetbyname(const char *name) {
    return find_net(&(struct key){name});
}

struct netent *getnetbyaddr(uint32_t number, int family) {
    return family == AF_INET || family == AF_UNSPEC ? find_net(&(struct key){NULL, number}) : NULL;
}
