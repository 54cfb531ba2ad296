/* The requests of macOS. Part of <sys/ioctl.h>. */
#pragma once

#define _IOC(direction, group, number, size) \
    ((direction) | ((size) & 0x1fffUL) << 16 | (group) << 8 | (number))
#define _IO(group, number) _IOC(0x20000000UL, group, number, 0)
#define _IOR(group, number, data) _IOC(0x40000000UL, group, number, sizeof(data))
#define _IOW(group, number, data) _IOC(0x80000000UL, group, number, sizeof(data))
#define _IOWR(group, number, data) _IOC(0xc0000000UL, group, number, sizeof(data))

#define TIOCSCTTY _IO('t', 97)
#define TIOCSWINSZ _IOW('t', 103, struct winsize)
#define TIOCGWINSZ _IOR('t', 104, struct winsize)
#define TIOCSPGRP _IOW('t', 118, int)
#define TIOCGPGRP _IOR('t', 119, int)
#define FIONBIO _IOW('f', 126, int)
#define FIONREAD _IOR('f', 127, int)
