/* Messages in X/Open's standard form. */
#pragma once

#define MM_HARD 0x1
#define MM_SOFT 0x2
#define MM_FIRM 0x4
#define MM_APPL 0x8
#define MM_UTIL 0x10
#define MM_OPSYS 0x20
#define MM_RECOVER 0x40
#define MM_NRECOV 0x80
#define MM_PRINT 0x100
#define MM_CONSOLE 0x200

#define MM_NOSEV 0
#define MM_HALT 1
#define MM_ERROR 2
#define MM_WARNING 3
#define MM_INFO 4

#define MM_NULLLBL ((char *)0)
#define MM_NULLSEV 0
#define MM_NULLMC 0L
#define MM_NULLTXT ((char *)0)
#define MM_NULLACT ((char *)0)
#define MM_NULLTAG ((char *)0)

#define MM_NOTOK (-1)
#define MM_OK 0
#define MM_NOMSG 1
#define MM_NOCON 4

int fmtmsg(long, const char *, int, const char *, const char *, const char *);
