/* The checked calls that only Linux has. */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "libc/fortify/room.h"

int __ttyname_r_chk(int fd, char *to, size_t size, size_t room) {
    require_room(size, room);
    return ttyname_r(fd, to, size);
}

int __ptsname_r_chk(int fd, char *to, size_t size, size_t room) {
    require_room(size, room);
    return ptsname_r(fd, to, size);
}

int __getlogin_r_chk(char *to, size_t size, size_t room) {
    require_room(size, room);
    return getlogin_r(to, size);
}

ssize_t __recv_chk(int fd, void *to, size_t size, size_t room, int flags) {
    require_room(size, room);
    return recv(fd, to, size, flags);
}

ssize_t __recvfrom_chk(int fd, void *to, size_t size, size_t room, int flags, struct sockaddr *peer,
                       socklen_t *peer_size) {
    require_room(size, room);
    return recvfrom(fd, to, size, flags, peer, peer_size);
}
