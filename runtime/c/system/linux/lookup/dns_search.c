/* Which names the servers are asked for, and the calls that give a program a whole answer. */
#include <stdlib.h>
#include <string.h>

#include "system/linux/lookup/dns.h"

/* Unlike after EAI_AGAIN, it is no use to try another name. */
enum { NO_SERVER = 1 };

/* Of two outcomes, the one that tells more. A failure to find out outweighs an absence. */
static int weightier(int a, int b) {
    if (!a || !b)
        return 0;
    return a == EAI_NONAME || (a == EAI_NODATA && b != EAI_NONAME) ? b : a;
}

static int take_answer(const struct search *search, const struct query *query) {
    if (!query->answer)
        return EAI_AGAIN;
    if ((ns_get16(query->answer + FLAGS_AT) & OUTCOME) == ns_r_nxdomain)
        return EAI_NONAME;
    return ns_get16(query->answer + COUNTS_AT + ns_s_an * NS_INT16SZ) ? search->take(query, search->result)
                                                                      : EAI_NODATA;
}

static int ask(const struct search *search, const struct resolver *resolver, const char *name,
               const char *domain) {
    char full[HOST_NAME_SIZE];
    struct query queries[2] = {0};
    int count = search->types[1] ? 2 : 1, error = EAI_NONAME;
    if (strlen(name) + (domain ? 1 + strlen(domain) : 0) >= sizeof full)
        return EAI_NONAME;
    char *end = stpcpy(full, name);
    if (domain)
        strcpy(stpcpy(end, "."), domain);
    for (struct query *query = queries; query < queries + count; query++) {
        query->question_size = res_mkquery(ns_o_query, full, search->class, search->types[query - queries],
                                           NULL, 0, NULL, query->question, sizeof query->question);
        if (query->question_size < 0)
            return EAI_NONAME;
    }
    if (!__ask_servers(resolver, queries, count))
        return NO_SERVER;
    for (int i = 0; i < count; i++) {
        error = weightier(error, take_answer(search, &queries[i]));
        free(queries[i].answer);
    }
    return error;
}

/* A name that ends with a dot is complete. Another is tried in each domain, and as it is either first or
   last. */
int __search_dns(const struct search *search, const char *name, bool uses_domains) {
    struct resolver resolver;
    int dots = 0, error = EAI_NONAME;
    __configure_resolver(&resolver);
    for (const char *next = name; *next; next++)
        dots += *next == '.';
    if (!uses_domains || !*name || name[strlen(name) - 1] == '.')
        *resolver.domains = '\0';
    char *rest = resolver.domains;
    for (bool is_tried_bare = false; error;) {
        const char *domain = !is_tried_bare && dots >= resolver.least_dots ? NULL : strtok_r(rest, " ", &rest);
        if (!domain && is_tried_bare)
            break;
        is_tried_bare |= !domain;
        int outcome = ask(search, &resolver, name, domain);
        if (outcome == NO_SERVER)
            return EAI_AGAIN;
        error = weightier(error, outcome);
    }
    return error;
}

struct buffer {
    unsigned char *bytes;
    int size;
};

/* What does not fit is cut off, and the answer then says so. */
static int copy_answer(const struct query *query, void *result) {
    struct buffer *buffer = result;
    bool fits = query->answer_size <= buffer->size;
    if (buffer->size < NS_HFIXEDSZ)
        return EAI_FAIL;
    memcpy(buffer->bytes, query->answer, buffer->size = fits ? query->answer_size : buffer->size);
    if (!fits)
        write_16(buffer->bytes + FLAGS_AT, ns_get16(query->answer + FLAGS_AT) | IS_TRUNCATED);
    return 0;
}

static int fetch(const char *name, bool uses_domains, int class, int type, struct buffer buffer) {
    int error = __search_dns(&(struct search){class, {type}, copy_answer, &buffer}, name, uses_domains);
    if (error)
        h_errno = __h_errno_for(error);
    return error ? -1 : buffer.size;
}

int res_query(const char *name, int class, int type, unsigned char *answer, int size) {
    return fetch(name, false, class, type, (struct buffer){answer, size});
}

int res_search(const char *name, int class, int type, unsigned char *answer, int size) {
    return fetch(name, true, class, type, (struct buffer){answer, size});
}

/* Programs call this to have the settings read again, which every lookup does. */
int res_init(void) {
    return 0;
}
