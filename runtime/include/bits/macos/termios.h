/* Terminal modes as macOS lays them out. Part of <termios.h>. */
#pragma once

typedef unsigned long speed_t, tcflag_t;

#define NCCS 20

struct termios {
    tcflag_t c_iflag, c_oflag, c_cflag, c_lflag;
    cc_t c_cc[NCCS];
    speed_t c_ispeed, c_ospeed;
};

/* Indices of c_cc */
#define VEOF 0
#define VEOL 1
#define VERASE 3
#define VWERASE 4
#define VKILL 5
#define VINTR 8
#define VQUIT 9
#define VSUSP 10
#define VSTART 12
#define VSTOP 13
#define VLNEXT 14
#define VMIN 16
#define VTIME 17

/* c_iflag */
#define IXON 0x200
#define IXOFF 0x400

/* c_oflag */
#define ONLCR 0x2
#define OCRNL 0x10

/* c_cflag */
#define CSIZE 0x300
#define CS6 0x100
#define CS7 0x200
#define CS8 0x300
#define CSTOPB 0x400
#define CREAD 0x800
#define PARENB 0x1000
#define PARODD 0x2000
#define HUPCL 0x4000
#define CLOCAL 0x8000

#define B300 300
#define B1200 1200
#define B2400 2400
#define B4800 4800
#define B9600 9600
#define B19200 19200
#define B38400 38400
#define B57600 57600
#define B115200 115200

/* c_lflag */
#define ECHOE 0x2
#define ECHOK 0x4
#define ECHONL 0x10
#define ECHOCTL 0x40
#define ISIG 0x80
#define ICANON 0x100
#define IEXTEN 0x400
#define TOSTOP 0x400000
#define NOFLSH 0x80000000

#define TCIFLUSH 1
#define TCOFLUSH 2
#define TCIOFLUSH 3
