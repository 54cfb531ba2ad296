/* The names and numbers of network interfaces. */
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>

#include "system/unix/kernel.h"

/* Any socket answers for all interfaces. */
static long ask_about_interface(int question, struct ifreq *request) {
    long fd = KERNEL(socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return fd;
    long answer = KERNEL(ioctl, fd, question, request);
    KERNEL(close, fd);
    return answer;
}

unsigned if_nametoindex(const char *name) {
    struct ifreq request = {0};
    long answer = memccpy(request.ifr_name, name, '\0', IFNAMSIZ) ? ask_about_interface(SIOCGIFINDEX, &request)
                                                                  : -ENODEV;
    return __posix_result(answer) < 0 ? 0 : request.ifr_ifindex;
}

char *if_indextoname(unsigned index, char *name) {
    struct ifreq request = {.ifr_ifindex = index};
    long answer = ask_about_interface(SIOCGIFNAME, &request);
    return __posix_result(answer == -ENODEV ? -ENXIO : answer) < 0 ? NULL : strcpy(name, request.ifr_name);
}
