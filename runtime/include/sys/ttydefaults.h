/* The modes and keys that a terminal starts with. */
#pragma once
#ifndef __linux__
#error "<sys/ttydefaults.h> is only for Linux"
#endif

#define TTYDEF_IFLAG (BRKINT | ISTRIP | ICRNL | IMAXBEL | IXON | IXANY)
#define TTYDEF_OFLAG (OPOST | ONLCR | XTABS)
#define TTYDEF_LFLAG (ECHO | ICANON | ISIG | IEXTEN | ECHOE | ECHOKE | ECHOCTL)
#define TTYDEF_CFLAG (CREAD | CS7 | PARENB | HUPCL)
#define TTYDEF_SPEED B9600

#define CTRL(key) ((key) & 0x1f)
#define CEOF CTRL('d')
#define CINTR CTRL('c')
#define CKILL CTRL('u')
#define CSUSP CTRL('z')
#define CDSUSP CTRL('y')
#define CSTART CTRL('q')
#define CSTOP CTRL('s')
#define CLNEXT CTRL('v')
#define CDISCARD CTRL('o')
#define CWERASE CTRL('w')
#define CREPRINT CTRL('r')
#define CQUIT 0x1c
#define CERASE 0x7f
#define CEOL 0
#define CMIN 1
#define CTIME 0
#define CEOT CEOF
#define CBRK CEOL
#define CRPRNT CREPRINT
#define CFLUSH CDISCARD
