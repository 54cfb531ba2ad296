/* Reading /etc/resolv.conf. */
#include <string.h>

#include "system/linux/lookup/dns.h"
#include "system/linux/table.h"

enum { MOST_DOTS = 15, LONGEST_TIMEOUT = 30, MOST_ATTEMPTS = 5 };

static void read_option(const char *word, const char *name, int least, int most, int *setting) {
    size_t length = strlen(name);
    long value = strncmp(word, name, length) ? -1 : whole_number(word + length);
    if (value >= 0)
        *setting = value < least ? least : value > most ? most : value;
}

static void add_server(struct resolver *resolver, const char *text) {
    union address *server = &resolver->servers[resolver->server_count];
    if (resolver->server_count < MAXNS && __parse_address(server, text)) {
        server->v4.sin_port = htons(NS_DEFAULTPORT);
        resolver->server_count++;
    }
}

static void set_domains(struct resolver *resolver, char **domains) {
    char *next = resolver->domains, *end = next + sizeof resolver->domains;
    for (*next = '\0'; *domains && strlen(*domains) + sizeof " " <= (size_t)(end - next); domains++)
        next = stpcpy(stpcpy(next, *domains), " ");
}

/* No line is the one that is wanted, so all are read. */
static bool apply_setting(char *line, void *entry, char **words, const struct key *key) {
    struct resolver *resolver = entry;
    if (__split_list(strsep(&line, ";"), BLANKS, words) < 2)
        return false;
    if (!strcmp(*words, "nameserver")) {
        add_server(resolver, words[1]);
    } else if (!strcmp(*words, "search") || !strcmp(*words, "domain")) {
        set_domains(resolver, words + 1);
    } else if (!strcmp(*words, "options")) {
        while (*++words) {
            read_option(*words, "ndots:", 0, MOST_DOTS, &resolver->least_dots);
            read_option(*words, "timeout:", 1, LONGEST_TIMEOUT, &resolver->timeout_seconds);
            read_option(*words, "attempts:", 1, MOST_ATTEMPTS, &resolver->attempts);
        }
    }
    return false;
}

static FILE *open_settings(void) {
    return fopen(_PATH_RESCONF, "re");
}

void __configure_resolver(struct resolver *resolver) {
    static const struct table settings = {open_settings, apply_setting, BLANKS, true};
    *resolver = (struct resolver){.least_dots = 1, .timeout_seconds = 5, .attempts = 2};
    __has_entry(&settings, NULL, resolver);
    if (!resolver->server_count)
        add_server(resolver, "127.0.0.1");
}
