/* Writing a question of DNS, and reading the records of a message. No read goes outside the message. */
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "system/linux/lookup/dns.h"
#include "system/unix/kernel.h"

/* Behind its name a record has its type, class, lifetime and size, and then its data. */
enum { CLASS_AT = 2, LIFETIME_AT = 4, SIZE_AT = 8 };

unsigned ns_get16(const unsigned char *bytes) {
    return bytes[0] << 8 | bytes[1];
}

unsigned long ns_get32(const unsigned char *bytes) {
    return ns_get16(bytes) << 16 | ns_get16(bytes + 2);
}

/* Early in a boot, or in a sandbox, the kernel may have no random bytes to give. */
static uint16_t random_id(void) {
    uint16_t id;
    struct timespec now;
    if (KERNEL(getrandom, &id, sizeof id, GRND_NONBLOCK) == sizeof id)
        return id;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_nsec ^ (uintptr_t)&id) * 0x9e3779b97f4a7c15 >> 48;
}

/* A backslash in the name has no special meaning. */
int res_mkquery(int operation, const char *name, int class, int type, const unsigned char *data, int data_size,
                const unsigned char *record, unsigned char *message, int room) {
    size_t length = strlen(name);
    length -= length && name[length - 1] == '.';
    size_t name_size = length ? length + 2 : 1, size = NS_HFIXEDSZ + name_size + NS_QFIXEDSZ;
    if (operation != ns_o_query || name_size > NS_MAXCDNAME || room < (int)size)
        return fail(EMSGSIZE);
    memset(message, 0, size);
    write_16(write_16(write_16(message, random_id()), WANTS_RECURSION), 1);
    /* Each label follows its length, which takes the place of a dot. */
    unsigned char *labels = message + NS_HFIXEDSZ;
    memcpy(labels + 1, name, length);
    for (size_t at = 0; length && at <= length; at += labels[at] + 1) {
        size_t label = strcspn(name + at, ".");
        if (!label || label > NS_MAXLABEL)
            return fail(EMSGSIZE);
        labels[at] = label;
    }
    write_16(write_16(labels + name_size, type), class);
    return size;
}

/* As in a zone's file, a byte that could mislead is written as \. or \032. */
static char *write_label(char *to, const unsigned char *label, int size) {
    for (; size > 0; size--) {
        unsigned byte = *label++;
        bool is_visible = byte > ' ' && byte <= '~';
        if (!is_visible || strchr("\"$().;@\\", byte))
            *to++ = '\\';
        for (unsigned unit = 100; !is_visible && unit; unit /= 10)
            *to++ = '0' + byte / unit % 10;
        if (is_visible)
            *to++ = byte;
    }
    return to;
}

/* A name ends with an empty label, or with a pointer to more labels. The limit on steps ends a loop of
   those. */
int dn_expand(const unsigned char *message, const unsigned char *end, const unsigned char *start, char *to,
              int room) {
    char text[NS_MAXDNAME], *next = text;
    ptrdiff_t at = start - message, message_size = end - message, taken = 0;
    for (int steps = 0, name_size = 1; steps < NS_MAXCDNAME && at >= 0 && at < message_size; steps++) {
        int size = message[at++];
        if (size >= NS_CMPRSFLGS && at < message_size) {
            taken = taken ?: message + at + 1 - start;
            at = (size - NS_CMPRSFLGS) << 8 | message[at];
        } else if (size == 0 && next - text < room) {
            *next = '\0';
            strcpy(to, text);
            return taken ?: message + at - start;
        } else if (size == 0 || size > NS_MAXLABEL || size > message_size - at ||
                   (name_size += size + 1) > NS_MAXCDNAME) {
            break;
        } else {
            next = write_label(next == text ? next : stpcpy(next, "."), message + at, size);
            at += size;
        }
    }
    return fail(EMSGSIZE);
}

/* Unlike dn_expand, this calls the root ".". */
int ns_name_uncompress(const unsigned char *message, const unsigned char *end, const unsigned char *start,
                       char *to, size_t room) {
    int taken = room < sizeof "." ? fail(EMSGSIZE)
                                  : dn_expand(message, end, start, to, room < NS_MAXDNAME ? room : NS_MAXDNAME);
    if (taken >= 0 && !*to)
        strcpy(to, ".");
    return taken;
}

int dn_skipname(const unsigned char *start, const unsigned char *end) {
    ptrdiff_t at = 0, size = end - start;
    while (at < size && start[at] && start[at] <= NS_MAXLABEL)
        at += start[at] + 1;
    if (at < size && !start[at])
        return at + 1;
    return at + 1 < size && start[at] >= NS_CMPRSFLGS ? at + 2 : fail(EMSGSIZE);
}

/* Returns the end of the record, or null if the message ends first. A question has only a type and a class. */
static const unsigned char *skip_record(const unsigned char *record, const unsigned char *end,
                                        ns_sect section) {
    int name_size = dn_skipname(record, end);
    ptrdiff_t size = name_size + (section == ns_s_qd ? NS_QFIXEDSZ : NS_RRFIXEDSZ);
    if (name_size >= 0 && section != ns_s_qd && size <= end - record)
        size += ns_get16(record + name_size + SIZE_AT);
    return name_size >= 0 && size <= end - record ? record + size : NULL;
}

int ns_initparse(const unsigned char *bytes, int size, ns_msg *message) {
    if (size < NS_HFIXEDSZ)
        return fail(EMSGSIZE);
    *message = (ns_msg){bytes, bytes + size, ns_get16(bytes), ns_get16(bytes + FLAGS_AT)};
    message->__section = ns_s_max;
    const unsigned char *next = bytes + NS_HFIXEDSZ;
    for (ns_sect section = 0; section < ns_s_max; section++) {
        message->__sections[section] = next;
        message->__counts[section] = ns_get16(bytes + COUNTS_AT + section * NS_INT16SZ);
        for (int i = 0; i < message->__counts[section]; i++)
            if (!(next = skip_record(next, message->__end, section)))
                return fail(EMSGSIZE);
    }
    return 0;
}

/* ns_initparse has seen that all records lie within the message. -1 stands for the next one. */
int ns_parserr(ns_msg *message, ns_sect section, int nth, ns_rr *record) {
    bool is_same_section = (int)section == message->__section;
    if (nth == -1)
        nth = is_same_section ? message->__nth : 0;
    if ((unsigned)section >= ns_s_max || (unsigned)nth >= message->__counts[section])
        return fail(ENODEV);
    if (!is_same_section || nth < message->__nth) {
        message->__section = section;
        message->__next = message->__sections[section];
        message->__nth = 0;
    }
    const unsigned char *start;
    do
        message->__next = skip_record(start = message->__next, message->__end, section);
    while (message->__nth++ < nth);
    int name_size = dn_expand(message->__start, message->__end, start, record->name, sizeof record->name);
    if (name_size < 0)
        return -1;
    const unsigned char *fields = start + name_size;
    record->type = ns_get16(fields);
    record->rr_class = ns_get16(fields + CLASS_AT);
    record->ttl = section == ns_s_qd ? 0 : ns_get32(fields + LIFETIME_AT);
    record->rdlength = section == ns_s_qd ? 0 : ns_get16(fields + SIZE_AT);
    record->rdata = section == ns_s_qd ? NULL : fields + NS_RRFIXEDSZ;
    return 0;
}
