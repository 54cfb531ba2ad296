/* Terminals. The kernel's struct termios is the beginning of ours. */
#include <limits.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "system/linux/proc.h"
#include "system/unix/kernel.h"

int isatty(int fd) {
    struct termios modes;
    return POSIX(ioctl, fd, TCGETS, &modes) == 0;
}

int ttyname_r(int fd, char *buffer, size_t size) {
    if (!isatty(fd))
        return errno;
    ssize_t length = readlink(descriptor_path(&(struct descriptor_path){0}, fd), buffer, size);
    if (length < 0 && size)
        return errno;
    if ((size_t)length >= size)
        return errno = ERANGE;
    buffer[length] = '\0';
    return 0;
}

char *ttyname(int fd) {
    static char name[NAME_MAX + 1];
    return ttyname_r(fd, name, sizeof name) ? NULL : name;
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
    return WAITING(ioctl, fd, TCSBRK, WITHOUT_BREAK);
}

int tcflush(int fd, int queue) {
    return POSIX(ioctl, fd, TCFLSH, queue);
}

int tcflow(int fd, int action) {
    return POSIX(ioctl, fd, TCXONC, action);
}

/* The break always has the standard length. */
int tcsendbreak(int fd, int duration) {
    return POSIX(ioctl, fd, TCSBRK, 0);
}

pid_t tcgetsid(int fd) {
    pid_t session;
    return POSIX(ioctl, fd, TIOCGSID, &session) < 0 ? -1 : session;
}

int vhangup(void) {
    return POSIX(vhangup);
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
