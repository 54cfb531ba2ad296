/* The calls on sockets. */
#define _GNU_SOURCE
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "system/unix/kernel.h"

int socket(int family, int type, int protocol) {
    return POSIX(socket, family, type, protocol);
}

int socketpair(int family, int type, int protocol, int ends[2]) {
    return POSIX(socketpair, family, type, protocol, ends);
}

int bind(int fd, const struct sockaddr *address, socklen_t size) {
    return POSIX(bind, fd, address, size);
}

int listen(int fd, int backlog) {
    return POSIX(listen, fd, backlog);
}

int accept(int fd, struct sockaddr *peer, socklen_t *size) {
    return accept4(fd, peer, size, 0);
}

int accept4(int fd, struct sockaddr *peer, socklen_t *size, int flags) {
    return WAITING(accept4, fd, peer, size, flags);
}

int connect(int fd, const struct sockaddr *peer, socklen_t size) {
    return WAITING(connect, fd, peer, size);
}

int shutdown(int fd, int directions) {
    return POSIX(shutdown, fd, directions);
}

int getsockname(int fd, struct sockaddr *address, socklen_t *size) {
    return POSIX(getsockname, fd, address, size);
}

int getpeername(int fd, struct sockaddr *peer, socklen_t *size) {
    return POSIX(getpeername, fd, peer, size);
}

int getsockopt(int fd, int level, int option, void *value, socklen_t *size) {
    return POSIX(getsockopt, fd, level, option, value, size);
}

int setsockopt(int fd, int level, int option, const void *value, socklen_t size) {
    return POSIX(setsockopt, fd, level, option, value, size);
}

int sockatmark(int fd) {
    int is_at_mark;
    return POSIX(ioctl, fd, SIOCATMARK, &is_at_mark) < 0 ? -1 : is_at_mark;
}

ssize_t send(int fd, const void *buffer, size_t size, int flags) {
    return sendto(fd, buffer, size, flags, NULL, 0);
}

ssize_t sendto(int fd, const void *buffer, size_t size, int flags, const struct sockaddr *peer,
               socklen_t peer_size) {
    return WAITING(sendto, fd, buffer, size, flags, peer, peer_size);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    return WAITING(sendmsg, fd, message, flags);
}

int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags) {
    return WAITING(sendmmsg, fd, messages, count, flags);
}

ssize_t recv(int fd, void *buffer, size_t size, int flags) {
    return recvfrom(fd, buffer, size, flags, NULL, NULL);
}

ssize_t recvfrom(int fd, void *buffer, size_t size, int flags, struct sockaddr *peer, socklen_t *peer_size) {
    return WAITING(recvfrom, fd, buffer, size, flags, peer, peer_size);
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags) {
    return WAITING(recvmsg, fd, message, flags);
}

int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout) {
    return WAITING(recvmmsg, fd, messages, count, flags, timeout);
}

/* A sender calls this before the next header is filled in, so that one's length is not looked at. */
struct cmsghdr *__cmsg_nxthdr(const struct msghdr *message, const struct cmsghdr *control) {
    size_t left = (char *)message->msg_control + message->msg_controllen - (char *)control;
    size_t length = control->cmsg_len;
    if (length < sizeof *control || length > left || CMSG_SPACE(length) > left)
        return NULL;
    return (struct cmsghdr *)((char *)control + CMSG_ALIGN(length));
}
