/* Terminals. The kernel's struct termios is the beginning of ours. */
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int isatty(int fd) {
    struct termios modes;
    return POSIX(ioctl, fd, TCGETS, &modes) == 0;
}

char *ttyname(int fd) {
    static char name[NAME_MAX + 1];
    char link[sizeof "/proc/self/fd/2147483647"];
    if (!isatty(fd))
        return NULL;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, name, NAME_MAX);
    if (length < 0)
        return NULL;
    name[length] = '\0';
    return name;
}

int tcgetattr(int fd, struct termios *modes) {
    *modes = (struct termios){0};
    return POSIX(ioctl, fd, TCGETS, modes);
}

int tcsetattr(int fd, int when, const struct termios *modes) {
    if (when < TCSANOW || when > TCSAFLUSH)
        return fail(EINVAL);
    return POSIX(ioctl, fd, TCSETS + when, modes);
}

int tcdrain(int fd) {
    enum { WITHOUT_BREAK = 1 };
    return POSIX(ioctl, fd, TCSBRK, WITHOUT_BREAK);
}

int tcflush(int fd, int queue) {
    return POSIX(ioctl, fd, TCFLSH, queue);
}

speed_t cfgetospeed(const struct termios *modes) {
    return modes->c_cflag & CBAUD;
}

int cfsetospeed(struct termios *modes, speed_t speed) {
    if (speed & ~CBAUD)
        return fail(EINVAL);
    modes->c_cflag = (modes->c_cflag & ~CBAUD) | speed;
    return 0;
}

/* A line has one speed. Zero for input means "as for output". */

speed_t cfgetispeed(const struct termios *modes) {
    return cfgetospeed(modes);
}

int cfsetispeed(struct termios *modes, speed_t speed) {
    return speed ? cfsetospeed(modes, speed) : 0;
}
