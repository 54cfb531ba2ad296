/* Local and Internet sockets, and the interfaces of a private machine. */
#include "private.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/un.h>

#include "../system/show.h"

static void pass_descriptor(void) {
    int ends[2], pipe_ends[2], on = 1;
    char byte = 'x', text[4] = "";
    SHOW(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)), SHOW(fcntl(ends[0], F_GETFD));
    SHOW(pipe(pipe_ends)), SHOW(setsockopt(ends[1], SOL_SOCKET, SO_PASSCRED, &on, sizeof on));
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))] = "";
    struct msghdr message = {NULL, 0, &(struct iovec){&byte, 1}, 1, space, CMSG_SPACE(sizeof(int))};
    struct cmsghdr *control = CMSG_FIRSTHDR(&message);
    *control = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(control), &pipe_ends[1], sizeof(int));
    SHOW(!CMSG_NXTHDR(&message, control)), SHOW(sendmsg(ends[0], &message, 0));
    message.msg_controllen = sizeof space;
    SHOW(recvmsg(ends[1], &message, 0));
    for (control = CMSG_FIRSTHDR(&message); control; control = CMSG_NXTHDR(&message, control)) {
        if (control->cmsg_type == SCM_RIGHTS)
            SHOW(write(*(int *)CMSG_DATA(control), "abc", 3)), SHOW(read(pipe_ends[0], text, 3)), SHOW_TEXT(text);
        else
            SHOW(control->cmsg_type), SHOW(((struct ucred *)CMSG_DATA(control))->pid == getpid());
    }
}

static void stream(void) {
    struct sockaddr_in place = {AF_INET, htons(80), {htonl(INADDR_LOOPBACK)}}, peer, own;
    socklen_t size = sizeof peer;
    char text[8] = "";
    int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, IPPROTO_TCP);
    SHOW(connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&place, sizeof place));
    SHOW(bind(listener, (void *)&place, sizeof place)), SHOW(bind(client, (void *)&place, sizeof place));
    SHOW(listen(listener, 1)), SHOW(connect(client, (void *)&place, sizeof place));
    int server = accept4(listener, (void *)&peer, &size, SOCK_CLOEXEC), value = 1;
    SHOW(size), SHOW(getsockname(client, (void *)&own, &size)), SHOW(own.sin_port == peer.sin_port);
    SHOW(getpeername(client, (void *)&peer, &size)), SHOW(ntohs(peer.sin_port)), SHOW(fcntl(server, F_GETFD));
    SHOW(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &value, sizeof value));
    SHOW(getsockopt(listener, SOL_SOCKET, SO_TYPE, &value, &size)), SHOW(value), SHOW(size);
    SHOW(recv(server, text, 1, MSG_DONTWAIT)), SHOW(send(client, "ab", 2, 0));
    SHOW(recv(server, text, 1, MSG_PEEK));

    off_t offset = 1;
    write_file("/file", "-cde");
    SHOW(sendfile(client, open("/file", O_RDONLY), &offset, 9)), SHOW(offset), SHOW(shutdown(client, SHUT_WR));
    SHOW(recv(server, text, 7, MSG_WAITALL)), SHOW_TEXT(text), SHOW(sockatmark(server));
    SHOW(poll(&(struct pollfd){server, POLLRDHUP}, 1, -1)), SHOW(send(client, "x", 1, MSG_NOSIGNAL));
}

static void datagrams(void) {
    struct sockaddr_un place = {AF_UNIX, "/socket"};
    char texts[2][4] = {"one", "two"};
    struct mmsghdr messages[2] = {{{&place, SUN_LEN(&place), &(struct iovec){texts[0], 3}, 1}},
                                  {{&place, SUN_LEN(&place), &(struct iovec){texts[1], 2}, 1}}};
    int fd = socket(AF_UNIX, SOCK_DGRAM, 0);
    SHOW(bind(fd, (void *)&place, SUN_LEN(&place)));
    SHOW(sendto(fd, "zero", 4, 0, (void *)&place, sizeof place));
    SHOW(sendmmsg(fd, messages, 2, 0)), SHOW(recvmmsg(fd, messages, 2, 0, NULL));
    SHOW_TEXT(texts[0]), SHOW(messages[0].msg_hdr.msg_flags), SHOW_TEXT(texts[1]), SHOW(messages[1].msg_len);
    SHOW(recvfrom(fd, texts[0], 3, 0, NULL, NULL)), SHOW_TEXT(texts[0]);
}

static void print_address(const struct sockaddr *address) {
    char text[INET6_ADDRSTRLEN] = "-";
    if (address && address->sa_family == AF_INET)
        inet_ntop(AF_INET, &((struct sockaddr_in *)address)->sin_addr, text, sizeof text);
    else if (address && address->sa_family == AF_INET6)
        inet_ntop(AF_INET6, &((struct sockaddr_in6 *)address)->sin6_addr, text, sizeof text);
    printf(" %d:%s", address ? address->sa_family : -1, text);
}

static void interfaces(void) {
    char name[IF_NAMESIZE];
    SHOW(if_nametoindex("lo")), SHOW(if_nametoindex("none") ?: -1L);
    SHOW(if_nametoindex("a name that is too long"));
    SHOW_TEXT(if_indextoname(1, name)), SHOW(if_indextoname(999, name) ? 0 : -1);
    struct if_nameindex *pairs = if_nameindex();
    for (struct if_nameindex *pair = pairs; pair->if_index; pair++)
        printf("%u %s\n", pair->if_index, pair->if_name);
    if_freenameindex(pairs);

    struct ifreq alias = {.ifr_name = "lo:1"};
    *(struct sockaddr_in *)&alias.ifr_addr = (struct sockaddr_in){AF_INET, 0, {inet_addr("192.0.2.7")}};
    SHOW(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFADDR, &alias));
    struct ifaddrs *list;
    SHOW(getifaddrs(&list));
    for (struct ifaddrs *it = list; it; it = it->ifa_next) {
        printf("%s %#x %d", it->ifa_name, it->ifa_flags, !it->ifa_data);
        print_address(it->ifa_addr), print_address(it->ifa_netmask), print_address(it->ifa_broadaddr), puts("");
    }
    freeifaddrs(list);
}

int main(void) {
    enter_private_machine();
    pass_descriptor();
    stream();
    datagrams();
    interfaces();
}
