/* Lookups by DNS, and which names the servers are asked for. */
#include "name_server.h"

#include <resolv.h>
#include <sys/mman.h>

#include "../system/show.h"
#include "print_hosts.h"

/* Shared with the servers. */
static char *asked;

static int answer(struct reply *reply) {
    const char *name = reply->name;
    if (reply->type != AAAA)
        sprintf(asked + strlen(asked), " %s%s", name, reply->is_on_stream ? "(tcp)" : "");
    if (!strcasecmp(name, "both.test")) {
        add(reply, NULL, A, "192.0.2.2"), add(reply, NULL, A, "127.0.0.7"), add(reply, NULL, AAAA, "2001:db8::1");
    } else if (!strcmp(name, "host.two.test") || !strcmp(name, "a.b.one.test") || !strcmp(name, "a.b")) {
        add(reply, NULL, A, "192.0.2.3");
    } else if (!strcmp(name, "alias.test")) {
        add(reply, NULL, CNAME, "middle.test"), add(reply, "MIDDLE.test", CNAME, "real.test");
        add(reply, "real.test", TXT, "text"), add(reply, "real.test", A, "192.0.2.4");
    } else if (!strcmp(name, "large.test")) {
        for (int i = 0; i < 50 && reply->is_on_stream; i++)
            put_record(reply, NULL, A, (char[]){192, 0, 2, i}, 4);
        reply->bytes[2] |= reply->is_on_stream ? 0 : 2;
    } else if (!strcmp(name, "forged.test")) {
        /* Answers with another id and to another question come before the true one. */
        struct reply forged = *reply;
        add(&forged, NULL, A, "192.0.2.66");
        forged.bytes[1] ^= 1, send_reply(&forged);
        forged.bytes[1] ^= 1, forged.bytes[13] = 'g', send_reply(&forged);
        add(reply, NULL, A, "192.0.2.5");
    } else if (!strcmp(name, "4.2.0.192.in-addr.arpa")) {
        add(reply, NULL, CNAME, "4.part.test"), add(reply, "4.part.test", PTR, "real.test");
    } else if (!strcmp(name, "b.a.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa")) {
        add(reply, NULL, PTR, "six.test");
    } else if (strcmp(name, "empty.test")) {
        reply->bytes[3] |= strcmp(name, "failing.test") ? NO_SUCH_NAME : SERVER_FAILURE;
    }
    return 1;
}

static int refuse(struct reply *reply) {
    strcat(asked, " refused");
    return reply->bytes[3] |= REFUSAL;
}

static int ignore(struct reply *reply) {
    strcat(asked, " ignored");
    return 0;
}

static void report(void) {
    printf("  asked:%s\n", asked);
    *asked = '\0';
}

static void trace(const char *name) {
    look_up_host(name, AF_INET, AI_CANONNAME);
    report();
}

static void records(void) {
    look_up_host("both.test", 0, 0), look_up_host("BOTH.test.", AF_INET6, 0);
    look_up_host("alias.test", 0, AI_CANONNAME);
    look_up_host("alias.test", AF_INET6, AI_V4MAPPED), look_up_host("empty.test", 0, 0);
    look_up_host("none.test", 0, 0);
    print_host(gethostbyname("alias.test")), print_host(gethostbyname("large.test"));
    print_host(gethostbyname("none.test")), print_host(gethostbyname2("empty.test", AF_INET6));
    report();
    trace("forged.test"), trace("failing.test"), trace("a..test"), trace("");
    trace("a-label-of-sixty-four-characters-is-one-longer-than-the-longest.test");
    trace("a-label-of-sixty-four-characters-is-one-longer-than-the-longestx.test");
    name_address("192.0.2.4", "1", 0), name_address("2001:db8::ab", "1", 0);
    name_address("::ffff:192.0.2.4", "1", 0);
    name_address("192.0.2.9", "1", 0), name_address("192.0.2.9", "1", NI_NAMEREQD);
    print_host(gethostbyaddr((char[]){192, 0, 2, 4}, 4, AF_INET));
    report();
}

static void print_records(const unsigned char *bytes, int size) {
    ns_msg message;
    ns_rr record;
    char target[NS_MAXDNAME];
    if (size < 0 || SHOW(ns_initparse(bytes, size, &message)) < 0) {
        printf("no records: %d\n", h_errno);
        return;
    }
    for (ns_sect section = ns_s_qd; section <= ns_s_an; section++) {
        for (int i = ns_msg_count(message, section) - 1; ns_parserr(&message, section, i, &record) == 0 && i >= 0; i--) {
            printf("%s %d %d %u %d", ns_rr_name(record), record.type, record.rr_class, record.ttl, record.rdlength);
            if (section == ns_s_an && record.type != A)
                printf(" %d %s", dn_expand(bytes, bytes + size, record.rdata, target, sizeof target), target);
            puts("");
        }
    }
}

static void whole_answers(void) {
    unsigned char bytes[NS_PACKETSZ], odd[] = "\3a.b\2 \xff\0\1c\xc0\4\xc0\x0c";
    char name[16];
    print_records(bytes, res_query("alias.test", C_IN, T_A, bytes, sizeof bytes));
    print_records(bytes, res_query("host", C_IN, T_A, bytes, sizeof bytes));
    print_records(bytes, res_search("host", C_IN, T_A, bytes, sizeof bytes));
    print_records(bytes, res_mkquery(QUERY, "a.bc.", C_IN, T_MX, NULL, 0, NULL, bytes, sizeof bytes));
    report();
    SHOW(dn_expand(odd, odd + 14, odd, name, 14)), SHOW_TEXT(name);
    SHOW(dn_expand(odd, odd + 14, odd, name, 13));
    SHOW(dn_expand(odd, odd + 14, odd + 8, name, 16)), SHOW_TEXT(name);
    SHOW(dn_expand(odd, odd + 14, odd + 12, name, 16));
    SHOW(dn_skipname(odd + 8, odd + 12)), SHOW(dn_skipname(odd + 8, odd + 11));
    SHOW(dn_expand(odd, odd + 7, odd, name, 16));
}

int main(void) {
    enter_private_machine();
    asked = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    start_name_server("127.0.0.1", answer), start_name_server("127.0.0.2", refuse);
    start_name_server("127.0.0.3", ignore);
    write_file("/etc/hosts", "");
    records();

    write_file("/etc/resolv.conf", "; comment\ndomain old.test\nsearch one.test two.test.\nnameserver 127.0.0.1\n");
    trace("host"), trace("host."), trace("a.b"), trace("none"), trace("none.test"), trace("empty.test");
    whole_answers();
    write_file("/etc/resolv.conf", "nameserver 127.0.0.1\nsearch one.test\noptions ndots:2\n");
    trace("a.b"), trace("both.test"), trace("x.y.z");

    /* Nobody listens at the first. */
    write_file("/etc/resolv.conf", "nameserver 127.0.0.4\nnameserver 127.0.0.2\nnameserver 127.0.0.1\n");
    trace("a.b");
    write_file("/etc/resolv.conf", "nameserver 127.0.0.3\nnameserver 127.0.0.1\noptions timeout:1\n");
    trace("a.b");
    write_file("/etc/resolv.conf", "nameserver 127.0.0.2\noptions attempts:3\n");
    trace("a.b");
    write_file("/etc/resolv.conf", "nameserver 127.0.0.4\n");
    look_up_host("a.b", 0, 0), print_host(gethostbyname("a.b"));
}
