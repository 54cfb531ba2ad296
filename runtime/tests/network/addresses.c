/* Internet addresses from text and to text. */
#include <arpa/inet.h>
#include <netinet/ether.h>

#include "../system/show.h"

static void convert(const char *text) {
    struct in_addr loose = {0};
    struct in6_addr address;
    char back[INET6_ADDRSTRLEN];
    printf("\"%s\": %d", text, inet_aton(text, &loose));
    printf(" %s %08x", inet_ntoa(loose), ntohl(inet_addr(text)));
    if (inet_pton(AF_INET, text, &address))
        printf(" %s", inet_ntop(AF_INET, &address, back, sizeof back));
    if (inet_pton(AF_INET6, text, &address))
        printf(" %s %d%d%d%d%d%d%d%d%d", inet_ntop(AF_INET6, &address, back, sizeof back),
               IN6_IS_ADDR_UNSPECIFIED(&address), IN6_IS_ADDR_LOOPBACK(&address), IN6_IS_ADDR_V4MAPPED(&address),
               IN6_IS_ADDR_V4COMPAT(&address), IN6_IS_ADDR_LINKLOCAL(&address), IN6_IS_ADDR_SITELOCAL(&address),
               IN6_IS_ADDR_MULTICAST(&address), IN6_IS_ADDR_MC_LINKLOCAL(&address), IN6_IS_ADDR_MC_GLOBAL(&address));
    puts("");
}

int main(void) {
    static const char *const texts[] = {
        "", "1.2.3.4", "255.255.255.255", "256.1.1.1", "1.2.3.256", "1.2.3", "1.2.65535", "1.2.65536", "1.16777215",
        "4294967295", "4294967296", "99999999999999999999", "0x7f.1", "0x", "010.0.0.1", "08.1.1.1", "1.2.3.4 x",
        "1.2.3.4x", "1.2.3.4.", "1.2.3.4.0", "1..2", " 1.2.3.4", "-1", "::", "::1", "::2", ":1", "1:", ":::", "1::",
        "1::2::3", "1::2:", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7:8:9", "1:2:3:4:5:6:7", "1:2:3:4::5:6:7:8", "12345::",
        "FE80::AbCd", "fec0::1", "ff02::1", "ff1e::1", "::ffff:1.2.3.4", "::1.2.3.4", "::1.2.3", "::01.2.3.4",
        "1:2:3:4:5:6:1.2.3.4", "1:2:3:4:5:6:7:1.2.3.4", "::1.2.3.4:5", "g::",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        convert(texts[i]);

    /* Every placing of zeros. */
    char text[INET6_ADDRSTRLEN];
    for (int zeros = 0; zeros < 256; zeros++) {
        struct in6_addr address, again;
        for (int i = 0; i < 8; i++)
            address.s6_addr16[i] = zeros >> i & 1 ? 0 : htons(0xffff >> (5 - i) % 4u * 4);
        inet_ntop(AF_INET6, &address, text, sizeof text);
        printf("%s %d\n", text, inet_pton(AF_INET6, text, &again) && IN6_ARE_ADDR_EQUAL(&address, &again));
    }

    SHOW(inet_pton(AF_UNIX, "", text)), SHOW(inet_ntop(AF_UNIX, "", text, sizeof text) ? 0 : -1);
    SHOW(inet_ntop(AF_INET6, &in6addr_loopback, text, 3) ? 0 : -1);
    SHOW_TEXT(inet_ntop(AF_INET6, &in6addr_any, text, 3));
    SHOW_TEXT(ether_ntoa(ether_aton("0:1A:02:ff:4:5"))), SHOW(!ether_aton("0:1:2:3:4"));
    SHOW(!ether_aton("0:1:2:3:100:5"));
    SHOW((htons)(0x1234)), SHOW((ntohl)(0x12345678)), SHOW(IN_MULTICAST(0xe0000001));
    SHOW(IN_CLASSB(0xc0000001));
}
