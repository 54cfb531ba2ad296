/* A stub resolver (RFC 1035): it asks the servers of /etc/resolv.conf, which do the real work. It keeps
   nothing between lookups, and trusts no byte of an answer. Failures are EAI_ codes. */
#pragma once
#include <resolv.h>

#include "system/linux/lookup/host.h"

/* Where the header's numbers lie, and the parts of its flags. */
enum { FLAGS_AT = 2, COUNTS_AT = 4 };
enum { IS_RESPONSE = 0x8000, OPERATION = 0x7800, IS_TRUNCATED = 0x200, WANTS_RECURSION = 0x100, OUTCOME = 0xf };

struct resolver {
    union address servers[MAXNS];
    int server_count;
    int least_dots; /* that a name needs to be tried as it is before it is tried in the domains */
    int timeout_seconds, attempts;
    char domains[4 * HOST_NAME_SIZE]; /* with blanks between them */
};

struct query {
    unsigned char question[NS_HFIXEDSZ + NS_MAXCDNAME + NS_QFIXEDSZ];
    int question_size;
    unsigned char *answer; /* from malloc, or null */
    int answer_size;
};

static inline unsigned char *write_16(unsigned char *bytes, unsigned value) {
    bytes[0] = value >> 8;
    bytes[1] = value;
    return bytes + 2;
}

void __configure_resolver(struct resolver *resolver);

/* Sends all the queries at once. An answer that is kept repeats its question, and says that there is no error
   or no such name. Returns whether a server said anything at all. */
bool __ask_servers(const struct resolver *resolver, struct query *queries, int count);

/* What a search is for: records of one or two types, and what is to become of each answer that has some. */
struct search {
    int class, types[2];
    int (*take)(const struct query *query, void *result);
    void *result;
};

/* Tries the name as it is and, if `uses_domains`, in the domains, until an answer is taken. */
int __search_dns(const struct search *search, const char *name, bool uses_domains);
