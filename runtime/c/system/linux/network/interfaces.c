/* Lists of the network interfaces and their addresses, which the kernel gives over a netlink socket. */
#include <ifaddrs.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#include "system/linux/network/address.h"
#include "system/unix/kernel.h"

enum { NETLINK_ROUTE = 0, DUMP_REQUEST = 0x301, LARGEST_BATCH = 8192, ALIGNMENT = 4 };
enum message_type { FAILED = 2, DONE = 3, LIST_LINKS = 18, LIST_ADDRESSES = 22 };
enum { LINK_ADDRESS = 1, LINK_BROADCAST = 2, LINK_NAME = 3, LINK_STATISTICS = 7 };
enum { ADDRESS_PEER = 1, ADDRESS_LOCAL = 2, ADDRESS_LABEL = 3, ADDRESS_BROADCAST = 4, ATTRIBUTE_KINDS = 8 };

/* Attributes follow the part that the type calls for. */
struct message {
    uint32_t size;
    uint16_t type, flags;
    uint32_t sequence, port;
    union {
        struct {
            uint16_t family, hardware;
            uint32_t index, flags, changes;
        } link;
        struct {
            uint8_t family, prefix_length, flags, scope;
            uint32_t index;
        } address;
        int negated_error;
    };
};

struct attribute {
    uint16_t size, kind;
    char data[];
};

struct bytes {
    const char *start;
    size_t size;
};

/* A sockaddr_ll with room for the longest hardware address. */
struct link_address {
    uint16_t family, protocol;
    int index;
    uint16_t hardware;
    uint8_t packet_type, size, bytes[32];
};

union any_address {
    union address internet;
    struct link_address link;
};

struct entry {
    struct ifaddrs public;
    unsigned index;
    char name[IFNAMSIZ];
    union any_address address, netmask, other;
    uint32_t statistics[];
};

struct list {
    struct ifaddrs *first, **end;
};

/* Takes a message and its attributes by kind. Returns zero or a negated error number. */
typedef int visitor(const struct message *message, const struct bytes *attributes, void *context);

static size_t padded(size_t size) {
    return (size + ALIGNMENT - 1) & -ALIGNMENT;
}

static void find_attributes(const char *next, const char *end, struct bytes *attributes) {
    for (const struct attribute *it; next + sizeof *it <= end; next += padded(it->size)) {
        it = (const struct attribute *)next;
        if (it->size < sizeof *it || it->size > end - next)
            return;
        if (it->kind < ATTRIBUTE_KINDS)
            attributes[it->kind] = (struct bytes){it->data, it->size - sizeof *it};
    }
}

static long read_messages(int fd, size_t fixed_size, visitor *visit, void *context) {
    for (;;) {
        _Alignas(struct message) char batch[LARGEST_BATCH];
        long size = KERNEL(read, fd, batch, sizeof batch);
        if (size < 0 && size != -EINTR)
            return size;
        for (long at = 0; at < size;) {
            const struct message *message = (const struct message *)(batch + at);
            struct bytes attributes[ATTRIBUTE_KINDS] = {0};
            if (message->type == DONE || message->type == FAILED)
                return message->negated_error;
            if (message->size < fixed_size || message->size > size - at)
                return -EPROTO;
            find_attributes(batch + at + fixed_size, batch + at + message->size, attributes);
            int answer = visit(message, attributes, context);
            if (answer < 0)
                return answer;
            at += padded(message->size);
        }
    }
}

static long visit_all(enum message_type type, visitor *visit, void *context) {
    struct message request = {.type = type, .flags = DUMP_REQUEST};
    request.size = offsetof(struct message, link);
    request.size += type == LIST_LINKS ? sizeof request.link : sizeof request.address;
    long fd = KERNEL(socket, AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (fd < 0)
        return fd;
    long answer = KERNEL(sendto, fd, &request, request.size, 0, NULL, 0);
    if (answer >= 0)
        answer = read_messages(fd, request.size, visit, context);
    KERNEL(close, fd);
    return answer;
}

static struct entry *append(struct list *list, unsigned flags, const char *name, size_t extra_size) {
    struct entry *entry = calloc(1, sizeof *entry + extra_size);
    if (!entry)
        return NULL;
    entry->public.ifa_name = strncpy(entry->name, name ?: "", IFNAMSIZ - 1);
    entry->public.ifa_flags = flags;
    *list->end = &entry->public;
    list->end = &entry->public.ifa_next;
    return entry;
}

static struct sockaddr *keep_link_address(union any_address *to, const struct message *message,
                                          struct bytes from) {
    if (!from.start || from.size > sizeof to->link.bytes)
        return NULL;
    to->link = (struct link_address){AF_PACKET, 0, message->link.index, message->link.hardware, 0, from.size};
    memcpy(to->link.bytes, from.start, from.size);
    return &to->internet.any;
}

static int add_link(const struct message *message, const struct bytes *attributes, void *list) {
    struct bytes statistics = attributes[LINK_STATISTICS];
    struct entry *entry = append(list, message->link.flags, attributes[LINK_NAME].start, statistics.size);
    if (!entry)
        return -ENOMEM;
    entry->index = message->link.index;
    entry->public.ifa_addr = keep_link_address(&entry->address, message, attributes[LINK_ADDRESS]);
    entry->public.ifa_broadaddr = keep_link_address(&entry->other, message, attributes[LINK_BROADCAST]);
    if (statistics.start)
        entry->public.ifa_data = memcpy(entry->statistics, statistics.start, statistics.size);
    return 0;
}

static struct sockaddr *keep_address(union any_address *to, const struct message *message, const void *from) {
    if (!from)
        return NULL;
    __set_address(&to->internet, message->address.family, from);
    if (message->address.family == AF_INET6 && needs_interface(&to->internet.v6.sin6_addr))
        to->internet.v6.sin6_scope_id = message->address.index;
    return &to->internet.any;
}

static struct sockaddr *keep_netmask(union any_address *to, const struct message *message) {
    unsigned char mask[sizeof(struct in6_addr)] = {0};
    for (unsigned bit = 0; bit < message->address.prefix_length && bit < 8 * sizeof mask; bit++)
        mask[bit / 8] |= 0x80 >> bit % 8;
    __set_address(&to->internet, message->address.family, mask);
    return &to->internet.any;
}

/* An address that has no peer may come as a peer's alone. */
static const char *local_address(const struct bytes *attributes) {
    return attributes[ADDRESS_LOCAL].start ?: attributes[ADDRESS_PEER].start;
}

static int add_address(const struct message *message, const struct bytes *attributes, void *list) {
    struct entry *link = (struct entry *)((struct list *)list)->first;
    while (link && link->index != message->address.index)
        link = (struct entry *)link->public.ifa_next;
    if (!link || !is_internet(message->address.family))
        return 0;
    const char *name = attributes[ADDRESS_LABEL].start ?: link->name;
    struct entry *entry = append(list, link->public.ifa_flags, name, 0);
    if (!entry)
        return -ENOMEM;
    const char *peer = attributes[ADDRESS_LOCAL].start ? attributes[ADDRESS_PEER].start : NULL;
    const char *broadcast = attributes[ADDRESS_BROADCAST].start;
    entry->public.ifa_addr = keep_address(&entry->address, message, local_address(attributes));
    entry->public.ifa_broadaddr = keep_address(&entry->other, message, broadcast ?: peer);
    entry->public.ifa_netmask = keep_netmask(&entry->netmask, message);
    return 0;
}

static int list_interfaces(struct ifaddrs **result, bool wants_addresses) {
    struct list list = {NULL, &list.first};
    long answer = visit_all(LIST_LINKS, add_link, &list);
    if (answer >= 0 && wants_addresses)
        answer = visit_all(LIST_ADDRESSES, add_address, &list);
    if (answer < 0) {
        freeifaddrs(list.first);
        return fail(-answer);
    }
    *result = list.first;
    return 0;
}

int getifaddrs(struct ifaddrs **result) {
    return list_interfaces(result, true);
}

void freeifaddrs(struct ifaddrs *entry) {
    for (struct ifaddrs *next; entry; entry = next) {
        next = entry->ifa_next;
        free(entry);
    }
}

/* The names lie behind the array, in the same block. */
struct if_nameindex *if_nameindex(void) {
    struct ifaddrs *links;
    if (list_interfaces(&links, false) < 0)
        return NULL;
    size_t count = 0;
    for (struct ifaddrs *link = links; link; link = link->ifa_next)
        count++;
    struct if_nameindex *pairs = calloc(count + 1, sizeof *pairs + IFNAMSIZ), *pair = pairs;
    for (struct ifaddrs *link = links; pairs && link; link = link->ifa_next, pair++) {
        char *name = (char *)(pairs + count + 1) + (pair - pairs) * IFNAMSIZ;
        *pair = (struct if_nameindex){((struct entry *)link)->index, strcpy(name, link->ifa_name)};
    }
    freeifaddrs(links);
    return pairs;
}

void if_freenameindex(struct if_nameindex *pairs) {
    free(pairs);
}

/* `seen` is a set of families, with a bit for each. */
static int note_family(const struct message *message, const struct bytes *attributes, void *seen) {
    int family = message->address.family;
    const void *loopback = family == AF_INET ? (const void *)"\177\0\0\1" : &in6addr_loopback;
    const char *address = local_address(attributes);
    if (is_internet(family) && address && memcmp(address, loopback, address_size(family)))
        *(int *)seen |= 1 << family;
    return 0;
}

int __only_configured_family(void) {
    int seen = 0;
    if (visit_all(LIST_ADDRESSES, note_family, &seen) < 0)
        return AF_UNSPEC;
    return seen == 1 << AF_INET ? AF_INET : seen == 1 << AF_INET6 ? AF_INET6 : AF_UNSPEC;
}
