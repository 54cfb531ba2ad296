/* Finding the addresses of a host, or the name of an address, in the answers of DNS. */
#include <ctype.h>
#include <string.h>

#include "system/linux/lookup/dns.h"

enum { MOST_CNAMES = 16 };

/* Programs pass names on to logs and shells, so one with other characters is refused. */
static bool is_plain(const char *name) {
    const char *next = name;
    while (isalnum(*next) || (*next && strchr("-_./", *next)))
        next++;
    return !*next && *name && *name != '-';
}

static bool read_target(const ns_msg *message, const ns_rr *record, char name[HOST_NAME_SIZE]) {
    int size = dn_expand(ns_msg_base(*message), ns_msg_end(*message), record->rdata, name, HOST_NAME_SIZE);
    return size == record->rdlength && is_plain(name);
}

static bool take_record(struct host *host, const ns_msg *message, const ns_rr *record) {
    char name[HOST_NAME_SIZE];
    if (record->type == ns_t_ptr) {
        bool is_valid = read_target(message, record, name);
        if (is_valid)
            __add_host_name(host, name);
        return is_valid;
    }
    int family = record->type == ns_t_a ? AF_INET : AF_INET6;
    if (record->rdlength != address_size(family))
        return false;
    union address address;
    __set_address(&address, family, record->rdata);
    __add_host_address(host, &address);
    return true;
}

/* Takes only the records of the name that was asked for, or of the one that its CNAMEs lead to. Those come in
   their order, before the addresses. */
static int take_host(const struct query *query, void *host) {
    char chain[MOST_CNAMES + 1][HOST_NAME_SIZE];
    ns_msg message;
    ns_rr record;
    if (ns_initparse(query->answer, query->answer_size, &message) < 0 ||
        ns_parserr(&message, ns_s_qd, 0, &record) < 0)
        return EAI_FAIL;
    if (!is_plain(record.name))
        return EAI_NONAME;
    strcpy(chain[0], record.name);
    int type = record.type, last = 0, error = EAI_NODATA;
    for (int i = 0; i < ns_msg_count(message, ns_s_an); i++) {
        if (ns_parserr(&message, ns_s_an, i, &record) < 0 || record.rr_class != ns_c_in ||
            strcasecmp(record.name, chain[last]))
            continue;
        if (record.type == type && take_record(host, &message, &record))
            error = 0;
        if (record.type == ns_t_cname && error &&
            (last == MOST_CNAMES || !read_target(&message, &record, chain[++last])))
            return EAI_FAIL;
    }
    for (int i = 0; i <= last && !error && type != ns_t_ptr; i++)
        __add_host_name(host, chain[i ? i - 1 : last]);
    return error;
}

int __find_host_by_dns(struct host *host, const char *name, int family) {
    int first_type = family == AF_INET6 ? ns_t_aaaa : ns_t_a, second_type = family == AF_UNSPEC ? ns_t_aaaa : 0;
    if (!*name)
        return EAI_NONAME;
    return __search_dns(&(struct search){ns_c_in, {first_type, second_type}, take_host, host}, name, true);
}

/* The name of an address has its bytes, or for IPv6 its hexadecimal digits, from the last to the first. */
int __name_host_by_dns(struct host *host, const union address *address) {
    char name[HOST_NAME_SIZE], *next = name;
    bool is_ipv4 = address->any.sa_family == AF_INET;
    for (int i = address_size(address->any.sa_family) - 1; i >= 0; i--) {
        unsigned byte = address_bytes(address)[i];
        if (!is_ipv4)
            next = stpcpy(__write_digits(next, byte % 16, 16), ".");
        next = stpcpy(is_ipv4 ? __write_digits(next, byte, 10) : __write_digits(next, byte / 16, 16), ".");
    }
    strcpy(next, is_ipv4 ? "in-addr.arpa" : "ip6.arpa");
    return __search_dns(&(struct search){ns_c_in, {ns_t_ptr}, take_host, host}, name, false);
}
