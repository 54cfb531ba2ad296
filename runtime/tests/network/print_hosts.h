/* Prints the results of name lookup. */
#pragma once
#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

static inline void print_list(char **list) {
    for (; *list; list++)
        printf(" %s", *list);
    puts("");
}

static inline void look_up(const char *name, const char *service, struct addrinfo hints) {
    struct addrinfo *list;
    printf("%s %s, flags %#x, family %d, type %d, protocol %d:", name ?: "-", service ?: "-", hints.ai_flags,
           hints.ai_family, hints.ai_socktype, hints.ai_protocol);
    int error = getaddrinfo(name, service, &hints, &list);
    if (error) {
        printf(" error %d\n", error);
        return;
    }
    for (struct addrinfo *it = list; it; it = it->ai_next) {
        char host[NI_MAXHOST], port[NI_MAXSERV];
        getnameinfo(it->ai_addr, it->ai_addrlen, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
        printf(" [%s %s %d %d %d %s]", host, port, it->ai_addrlen, it->ai_socktype, it->ai_protocol,
               it->ai_canonname ?: "-");
    }
    puts("");
    freeaddrinfo(list);
}

static inline void look_up_host(const char *name, int family, int flags) {
    look_up(name, NULL, (struct addrinfo){flags, family, SOCK_STREAM});
}

static inline void name_address(const char *address, const char *port, int flags) {
    struct addrinfo *it;
    char host[NI_MAXHOST] = "", service[NI_MAXSERV] = "";
    getaddrinfo(address, port, &(struct addrinfo){AI_NUMERICHOST}, &it);
    int error = getnameinfo(it->ai_addr, it->ai_addrlen, host, sizeof host, service, sizeof service, flags);
    printf("%s %s, flags %#x: %d %s %s\n", address, port, flags, error, error ? "" : host, error ? "" : service);
    freeaddrinfo(it);
}

static inline void print_host(const struct hostent *host) {
    if (!host) {
        printf("no host: %d\n", h_errno);
        return;
    }
    char text[INET6_ADDRSTRLEN];
    printf("%s, family %d of %d bytes,", host->h_name, host->h_addrtype, host->h_length);
    for (char **address = host->h_addr_list; *address; address++)
        printf(" %s", inet_ntop(host->h_addrtype, *address, text, sizeof text));
    printf(", also");
    print_list(host->h_aliases);
}
