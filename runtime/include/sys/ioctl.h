/* Device control: the requests for terminals, pipes and sockets. */
#pragma once

#ifdef __APPLE__
#include <bits/macos/ioctl.h>
#else
#define TCGETS 0x5401
#define TCSETS 0x5402
#define TCSBRK 0x5409
#define TCFLSH 0x540b
#define TIOCSCTTY 0x540e
#define TIOCGPGRP 0x540f
#define TIOCSPGRP 0x5410
#define TIOCGWINSZ 0x5413
#define TIOCSWINSZ 0x5414
#define FIONREAD 0x541b
#define FIONBIO 0x5421

#define _IOC(direction, type, number, size) ((direction) << 30 | (size) << 16 | (type) << 8 | (number))
#define _IO(type, number) _IOC(0U, type, number, 0)
#define _IOW(type, number, data) _IOC(1U, type, number, sizeof(data))
#define _IOR(type, number, data) _IOC(2U, type, number, sizeof(data))
#define _IOWR(type, number, data) _IOC(3U, type, number, sizeof(data))
#endif
#ifdef __linux__
#include <bits/linux/ioctl.h>
#endif

struct winsize {
    unsigned short ws_row, ws_col, ws_xpixel, ws_ypixel;
};

int ioctl(int, unsigned long, ...);
