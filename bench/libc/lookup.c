/* Name lookup: numbers, the files, and DNS. All but numbers need a private machine, with its own server. */
#include "../../runtime/tests/network/name_server.h"

#include <netdb.h>
#include <pwd.h>

#include "measure.h"

enum { LINES = 100 };

static const char *host, *service;

static void find(long steps) {
    for (struct addrinfo *list; steps--; freeaddrinfo(list))
        REQUIRE(getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &list) == 0);
}

static void measure_finding(const char *name, const char *wanted_host, const char *wanted_service, long steps) {
    host = wanted_host, service = wanted_service;
    measure(name, find, steps);
}

static void convert(long steps) {
    char text[INET6_ADDRSTRLEN];
    for (struct in6_addr address; steps--;) {
        REQUIRE(inet_pton(AF_INET, "192.0.2.123", &address) && inet_ntop(AF_INET, &address, text, sizeof text));
        REQUIRE(inet_pton(AF_INET6, "2001:db8::1:20", &address));
        REQUIRE(inet_ntop(AF_INET6, &address, text, sizeof text));
    }
}

static void name_address(long steps) {
    struct sockaddr_in address = {AF_INET, htons(LINES / 2), {htonl(0xc0000200 + LINES / 2)}};
    for (char name[64], port[64]; steps--;)
        REQUIRE(getnameinfo((void *)&address, sizeof address, name, sizeof name, port, sizeof port, 0) == 0);
}

static void find_user(long steps) {
    while (steps--)
        REQUIRE(getpwuid(LINES / 2));
}

static void fill_file(const char *path, const char *format) {
    FILE *file = fopen(path, "w");
    for (int i = 0; i < LINES; i++)
        fprintf(file, format, i, i, i);
    fclose(file);
}

static int answer(struct reply *reply) {
    add(reply, NULL, CNAME, "real.test");
    add(reply, "real.test", A, "192.0.2.1"), add(reply, "real.test", A, "192.0.2.2");
    add(reply, "real.test", AAAA, "2001:db8::1");
    return 1;
}

int main(void) {
    measure("inet_pton and inet_ntop", convert, 5000);
    measure_finding("getaddrinfo numeric", "192.0.2.1", "8080", 10000);
    if (!try_private_machine())
        return 0;
    fill_file("/etc/hosts", "192.0.2.%d\thost%d.example.test host%d\n");
    fill_file("/etc/services", "service%d\t%d/tcp\t\talias%d\t# a comment\n");
    fill_file("/etc/passwd", "user%d:x:%d:100:A User:/home/user%d:/bin/sh\n");
    write_file("/etc/resolv.conf", "nameserver 127.0.0.1\nsearch example.test\n");
    measure_finding("getaddrinfo hosts file", "host50", "8080", 200);
    measure_finding("getaddrinfo service", "192.0.2.1", "service50", 200);
    measure("getnameinfo files", name_address, 200);
    measure("getpwuid", find_user, 200);
    write_file("/etc/hosts", "127.0.0.1 localhost\n");
    fflush(stdout);
    start_name_server("127.0.0.1", answer);
    measure_finding("getaddrinfo DNS", "www.example.test", "8080", 100);
}
