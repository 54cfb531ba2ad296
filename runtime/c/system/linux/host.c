/* The names of the machine. */
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int sethostname(const char *name, size_t length) {
    return POSIX(sethostname, name, length);
}

int setdomainname(const char *name, size_t length) {
    return POSIX(setdomainname, name, length);
}

int getdomainname(char *buffer, size_t size) {
    struct utsname names;
    uname(&names);
    strncpy(buffer, names.domainname, size);
    return 0;
}

long gethostid(void) {
    int32_t id = 0;
    long fd = KERNEL(openat, AT_FDCWD, "/etc/hostid", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        KERNEL(read, fd, &id, sizeof id);
        KERNEL(close, fd);
    }
    return id;
}
