/* Ethernet addresses as text, and /etc/ethers, whose lines have an address and a name. */
#include <ctype.h>
#include <netinet/ether.h>
#include <stdlib.h>

#include "system/linux/digits.h"
#include "system/linux/table.h"

struct ether_addr *ether_aton_r(const char *text, struct ether_addr *address) {
    for (int i = 0; i < ETH_ALEN; i++, text++) {
        long byte = __read_digits(&text, 16);
        if (byte < 0 || byte > UINT8_MAX || (i < ETH_ALEN - 1 ? *text != ':' : *text && !isspace(*text)))
            return NULL;
        address->ether_addr_octet[i] = byte;
    }
    return address;
}

struct ether_addr *ether_aton(const char *text) {
    static struct ether_addr address;
    return ether_aton_r(text, &address);
}

char *ether_ntoa_r(const struct ether_addr *address, char *text) {
    char *next = text;
    for (int i = 0; i < ETH_ALEN; i++) {
        next = __write_digits(next, address->ether_addr_octet[i], 16);
        *next++ = i < ETH_ALEN - 1 ? ':' : '\0';
    }
    return text;
}

char *ether_ntoa(const struct ether_addr *address) {
    static char text[3 * ETH_ALEN];
    return ether_ntoa_r(address, text);
}

static FILE *open_ethers(void) {
    return fopen("/etc/ethers", "re");
}

static bool parse_ether(char *line, void *address, char **words, const struct key *key) {
    return __split_list(line, BLANKS, words) > 1 && __fits_key(key, 0, words[1], NULL) &&
           ether_aton_r(words[0], address);
}

int ether_hostton(const char *name, struct ether_addr *address) {
    static const struct table ethers = {open_ethers, parse_ether, BLANKS, true};
    return __has_entry(&ethers, &(struct key){name}, address) ? 0 : -1;
}
