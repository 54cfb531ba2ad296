/* Lookups that need no server: numbers, and the files of hosts, services, protocols and networks. */
#include "private.h"

#include <netinet/ether.h>

#include "../system/show.h"
#include "print_hosts.h"

static void print_service(const struct servent *it) {
    printf(it ? "%s %d/%s" : "no service\n", it ? it->s_name : "", it ? ntohs(it->s_port) : 0, it ? it->s_proto : "");
    if (it)
        print_list(it->s_aliases);
}

static void services(void) {
    write_file("/etc/services", "# comment\n\nhttp\t80/tcp www web # not an alias\ndomain 53/tcp\ndomain 53/udp dns\n"
                                "broken\nntp 123/udp");
    print_service(getservbyname("web", NULL)), print_service(getservbyname("domain", "udp"));
    print_service(getservbyname("alias", NULL)), print_service(getservbyname("http", "udp"));
    print_service(getservbyport(htons(123), NULL)), print_service(getservbyport(htons(123), "tcp"));
    for (struct servent *it; (it = getservent());)
        print_service(it);
    setservent(0), print_service(getservent()), endservent();
    struct servent entry, *found;
    char buffer[256];
    SHOW(getservbyname_r("www", "tcp", &entry, buffer + 1, 255, &found)), print_service(found);
    SHOW(getservbyport_r(htons(80), NULL, &entry, buffer, 20, &found)), print_service(found);

    write_file("/etc/protocols", "tcp 6 TCP\nmine 253 MINE other\n");
    SHOW(getprotobyname("other")->p_proto), SHOW_TEXT(getprotobynumber(6)->p_aliases[0]);
    SHOW(!getprotobyname("udp"));
    SHOW_TEXT(getprotoent()->p_name), SHOW_TEXT(getprotoent()->p_name), SHOW(!getprotoent()), endprotoent();
    write_file("/etc/networks", "loopback 127\nlink-local 169.254.0.0 near\n");
    SHOW(getnetbyname("near")->n_net), SHOW_TEXT(getnetbyaddr(0x7f000000, AF_INET)->n_name);
    struct ether_addr card;
    write_file("/etc/ethers", "1:2:3:4:5:6 first\n0a:b:c:d:e:f second\n");
    SHOW(ether_hostton("second", &card)), SHOW_TEXT(ether_ntoa(&card)), SHOW(!ether_hostton("third", &card));
}

static void numbers(void) {
    static const char *const ports[] = {NULL, "8080", "http", "dns", "domain", "unknown"};
    static const int kinds[][2] = {{0, 0}, {SOCK_STREAM, 0}, {0, IPPROTO_UDP}, {SOCK_RAW, IPPROTO_ICMP},
                                   {SOCK_STREAM, IPPROTO_UDP}, {SOCK_SEQPACKET, 0}, {99, 0}};
    for (size_t i = 0; i < sizeof ports / sizeof *ports; i++)
        for (size_t j = 0; j < sizeof kinds / sizeof *kinds; j++)
            look_up("192.0.2.1", ports[i], (struct addrinfo){0, AF_INET, kinds[j][0], kinds[j][1]});
    look_up("127.1", "http", (struct addrinfo){AI_NUMERICSERV}), look_up(NULL, NULL, (struct addrinfo){0});
    look_up(NULL, "1", (struct addrinfo){AI_CANONNAME}), look_up("::1", "1", (struct addrinfo){0x10000});
    look_up(NULL, "1", (struct addrinfo){AI_PASSIVE, 0, SOCK_DGRAM});
    look_up(NULL, "1", (struct addrinfo){0, 0, SOCK_DGRAM});
    look_up(NULL, "1", (struct addrinfo){AI_PASSIVE, AF_INET6, SOCK_DGRAM}), look_up_host("::1", AF_UNIX, 0);
    look_up_host("0x7f.1", 0, AI_CANONNAME), look_up_host("::1", AF_INET, 0);
    look_up_host("1.2.3.4", AF_INET6, 0);
    look_up_host("1.2.3.4", AF_INET6, AI_V4MAPPED), look_up_host("fe80::1%lo", 0, 0);
    look_up_host("2001:db8::1%7", 0, 0);
    look_up_host("fe80::1%none", 0, AI_NUMERICHOST), look_up_host("1.2.3.4 x", 0, AI_NUMERICHOST);
}

static void hosts(void) {
    write_file("/etc/hosts", "127.0.0.1 localhost\n::1 localhost six # comment\n192.0.2.1\tfar.example far\n"
                             "bad line\n192.0.2.2 far.example\n2001:db8::1 mixed\n127.0.0.9 mixed\n127.0.0.5 near.home");
    look_up_host("localhost", 0, 0), look_up_host("FAR", 0, AI_CANONNAME);
    look_up_host("far.example", AF_INET, 0);
    look_up_host("mixed", 0, 0), look_up_host("mixed", AF_INET6, AI_V4MAPPED);
    look_up_host("far", AF_INET6, AI_V4MAPPED);
    look_up_host("mixed", AF_INET6, AI_V4MAPPED | AI_ALL), look_up_host("far", 0, AI_NUMERICHOST);
    look_up_host("mixed", 0, AI_ADDRCONFIG);

    name_address("192.0.2.1", "80", 0), name_address("::1", "123", 0), name_address("::1", "123", NI_DGRAM);
    name_address("192.0.2.1", "80", NI_NUMERICHOST | NI_NUMERICSERV);
    name_address("::1", "1", NI_NUMERICHOST | NI_NAMEREQD);
    struct sockaddr_in address = {AF_INET, htons(80), {inet_addr("192.0.2.1")}};
    char text[256];
    SHOW(getnameinfo((void *)&address, sizeof address, text, 11, NULL, 0, 0));
    SHOW(getnameinfo((void *)&address, sizeof address, NULL, 0, text, 2, NI_NUMERICSERV));
    SHOW(getnameinfo((void *)&address, 8, text, sizeof text, NULL, 0, 0));

    print_host(gethostbyname("far.example")), print_host(gethostbyname2("six", AF_INET6));
    print_host(gethostbyname("10.1"));
    print_host(gethostbyaddr(&address.sin_addr, 4, AF_INET)), print_host(gethostent()), endhostent();
    struct hostent entry, *found;
    int reason;
    SHOW(gethostbyname_r("far", &entry, text + 1, 255, &found, &reason)), print_host(found);
    SHOW(gethostbyname_r("far", &entry, text, 20, &found, &reason)), SHOW(!found);
    SHOW(reason == NETDB_INTERNAL);
    SHOW(gethostbyaddr_r(&in6addr_loopback, 16, AF_INET6, &entry, text, sizeof text, &found, &reason));
    print_host(found);

    struct ifreq alias = {.ifr_name = "lo:1"};
    *(struct sockaddr_in *)&alias.ifr_addr = address;
    SHOW(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFADDR, &alias));
    look_up_host("mixed", 0, AI_ADDRCONFIG), look_up_host("mixed", AF_INET6, AI_ADDRCONFIG);
}

int main(void) {
    enter_private_machine();
    services();
    numbers();
    hosts();
}
