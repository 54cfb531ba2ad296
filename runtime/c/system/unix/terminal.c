/* ioctl, and the calls on terminals that are the same everywhere. */
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int ioctl(int fd, unsigned long request, ...) {
    void *argument;
    READ_OPTIONAL(argument, request);
    return POSIX(ioctl, fd, request, argument);
}

pid_t tcgetpgrp(int fd) {
    pid_t group;
    return POSIX(ioctl, fd, TIOCGPGRP, &group) < 0 ? -1 : group;
}

int tcsetpgrp(int fd, pid_t group) {
    return POSIX(ioctl, fd, TIOCSPGRP, &group);
}

void cfmakeraw(struct termios *modes) {
    modes->c_iflag &= ~(IGNBRK | BRKINT | PARMRK | ISTRIP | INLCR | IGNCR | ICRNL | IXON);
    modes->c_oflag &= ~OPOST;
    modes->c_lflag &= ~(ECHO | ECHONL | ICANON | ISIG | IEXTEN);
    modes->c_cflag = (modes->c_cflag & ~(CSIZE | PARENB)) | CS8;
    modes->c_cc[VMIN] = 1;
    modes->c_cc[VTIME] = 0;
}

int cfsetspeed(struct termios *modes, speed_t speed) {
    return cfsetospeed(modes, speed) < 0 ? -1 : cfsetispeed(modes, speed);
}

char *ctermid(char *name) {
    static char shared_name[L_ctermid];
    return strcpy(name ? name : shared_name, "/dev/tty");
}
