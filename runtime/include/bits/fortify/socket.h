/* The checks of _FORTIFY_SOURCE. Part of <sys/socket.h>. */
#pragma once
#include <bits/fortify/common.h>

__UNCHECKED(recv);
ssize_t __recv_chk(int, void *, size_t, size_t, int);
__WRAPPER ssize_t recv(int __fd, void *__to, size_t __size, int __flags) {
    size_t __room = __OBJECT_ROOM(__to);
    if (__room == __UNKNOWN_SIZE || __size <= __room)
        return __unchecked_recv(__fd, __to, __size, __flags);
    return __recv_chk(__fd, __to, __size, __room, __flags);
}

__UNCHECKED(recvfrom);
ssize_t __recvfrom_chk(int, void *, size_t, size_t, int, struct sockaddr *, socklen_t *);
__WRAPPER ssize_t recvfrom(int __fd, void *__to, size_t __size, int __flags, struct sockaddr *__peer,
                           socklen_t *__peer_size) {
    size_t __room = __OBJECT_ROOM(__to);
    if (__room == __UNKNOWN_SIZE || __size <= __room)
        return __unchecked_recvfrom(__fd, __to, __size, __flags, __peer, __peer_size);
    return __recvfrom_chk(__fd, __to, __size, __room, __flags, __peer, __peer_size);
}
