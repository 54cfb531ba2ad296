/* Terminals. */
#include <termios.h>
#include <unistd.h>

#include "system/unix/kernel.h"

int isatty(int fd) {
    return POSIX(isatty, fd);
}

char *ttyname(int fd) {
    return SYSTEM(ttyname)(fd);
}

int tcgetattr(int fd, struct termios *modes) {
    return POSIX(tcgetattr, fd, modes);
}

int tcsetattr(int fd, int when, const struct termios *modes) {
    return POSIX(tcsetattr, fd, when, modes);
}

int tcdrain(int fd) {
    return POSIX(tcdrain, fd);
}

int tcflush(int fd, int queue) {
    return POSIX(tcflush, fd, queue);
}

speed_t cfgetospeed(const struct termios *modes) {
    return modes->c_ospeed;
}

speed_t cfgetispeed(const struct termios *modes) {
    return modes->c_ispeed;
}

int cfsetospeed(struct termios *modes, speed_t speed) {
    modes->c_ospeed = speed;
    return 0;
}

int cfsetispeed(struct termios *modes, speed_t speed) {
    modes->c_ispeed = speed;
    return 0;
}
