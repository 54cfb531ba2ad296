/* Internet addresses from text and to text, and the network's byte order. */
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "system/linux/network/address.h"

enum { GROUPS = 8 };

const struct in6_addr in6addr_any = IN6ADDR_ANY_INIT, in6addr_loopback = IN6ADDR_LOOPBACK_INIT;

uint32_t (htonl)(uint32_t value) {
    return htonl(value);
}

uint16_t (htons)(uint16_t value) {
    return htons(value);
}

uint32_t (ntohl)(uint32_t value) {
    return ntohl(value);
}

uint16_t (ntohs)(uint16_t value) {
    return ntohs(value);
}

const char *__read_loose_ipv4(const char *text, struct in_addr *address) {
    uint32_t leading = 0;
    for (int free_bits = 32; free_bits; text++) {
        bool is_hex = text[0] == '0' && (text[1] | 0x20) == 'x';
        text += 2 * is_hex;
        long part = __read_digits(&text, is_hex ? 16 : *text == '0' ? 8 : 10);
        if (part < 0 || part >> (*text == '.' ? 8 : free_bits))
            break;
        if (*text != '.') {
            address->s_addr = htonl(leading | part);
            return text;
        }
        leading |= part << (free_bits -= 8);
    }
    return NULL;
}

int inet_aton(const char *text, struct in_addr *address) {
    struct in_addr read;
    const char *end = __read_loose_ipv4(text, &read);
    if (!end || (*end && !isspace(*end)))
        return 0;
    if (address)
        *address = read;
    return 1;
}

in_addr_t inet_addr(const char *text) {
    struct in_addr address;
    return inet_aton(text, &address) ? address.s_addr : INADDR_NONE;
}

/* A leading zero is refused, since other readers take it for octal. */
static bool read_ipv4(const char *text, unsigned char *bytes) {
    for (int i = 0; i < 4; i++) {
        bool is_padded = text[0] == '0' && isdigit(text[1]);
        long part = __read_digits(&text, 10);
        if (is_padded || part < 0 || part > UINT8_MAX || *text++ != (i < 3 ? '.' : '\0'))
            return false;
        bytes[i] = part;
    }
    return true;
}

static bool read_ipv6(const char *text, unsigned char bytes[16]) {
    int size = 0, gap = -1;
    if (*text == ':' && *++text != ':')
        return false;
    while (*text) {
        if (*text == ':' && gap < 0) {
            gap = size;
            text++;
            continue;
        }
        const char *start = text;
        long group = __read_digits(&text, 16);
        if (*text == '.' && size <= 12 && read_ipv4(start, bytes + size)) {
            size += 4;
            break;
        }
        if (group < 0 || text - start > 4 || size == 16 || (*text && (*text != ':' || !*++text)))
            return false;
        bytes[size++] = group >> 8;
        bytes[size++] = group;
    }
    if (gap < 0 || size == 16)
        return gap < 0 && size == 16;
    memmove(bytes + gap + 16 - size, bytes + gap, size - gap);
    memset(bytes + gap, 0, 16 - size);
    return true;
}

int inet_pton(int family, const char *text, void *address) {
    unsigned char bytes[16];
    if (!is_internet(family)) {
        errno = EAFNOSUPPORT;
        return -1;
    }
    if (!(family == AF_INET ? read_ipv4(text, bytes) : read_ipv6(text, bytes)))
        return 0;
    memcpy(address, bytes, address_size(family));
    return 1;
}

static void write_ipv4(char *to, const unsigned char *bytes) {
    for (int i = 0; i < 4; i++) {
        to = __write_digits(to, bytes[i], 10);
        *to++ = i < 3 ? '.' : '\0';
    }
}

/* As RFC 5952 has it: the first of the longest runs of zeros becomes "::", unless it is a single group. */
static void write_ipv6(char *to, const unsigned char *bytes) {
    unsigned groups[GROUPS];
    int gap = -1, gap_length = 1;
    for (int i = 0, run = 0; i < GROUPS; i++) {
        groups[i] = bytes[2 * i] << 8 | bytes[2 * i + 1];
        run = groups[i] ? 0 : run + 1;
        if (run > gap_length) {
            gap = i + 1 - run;
            gap_length = run;
        }
    }
    if (gap == 0 && (gap_length == 6 || (gap_length == 5 && groups[5] == 0xffff))) {
        write_ipv4(stpcpy(to, groups[5] ? "::ffff:" : "::"), bytes + 12);
        return;
    }
    for (int i = 0; i < GROUPS;) {
        if (i == gap) {
            to = stpcpy(to, "::");
            i += gap_length;
            continue;
        }
        if (i > 0 && to[-1] != ':')
            *to++ = ':';
        to = __write_digits(to, groups[i++], 16);
    }
}

const char *inet_ntop(int family, const void *address, char *to, socklen_t size) {
    char text[INET6_ADDRSTRLEN];
    if (!is_internet(family)) {
        errno = EAFNOSUPPORT;
        return NULL;
    }
    (family == AF_INET ? write_ipv4 : write_ipv6)(text, address);
    if (strlen(text) < size)
        return strcpy(to, text);
    errno = ENOSPC;
    return NULL;
}

char *inet_ntoa(struct in_addr address) {
    static _Thread_local char text[INET_ADDRSTRLEN];
    write_ipv4(text, (const unsigned char *)&address);
    return text;
}
