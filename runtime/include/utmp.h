/* The older names of what <utmpx.h> has. */
#pragma once
#include <utmpx.h>

#define UT_LINESIZE 32
#define UT_NAMESIZE 32
#define UT_HOSTSIZE 256
#define UTMP_FILE _PATH_UTMP
#define WTMP_FILE _PATH_WTMP

#define utmp utmpx
#define ut_name ut_user
#define ut_time ut_tv.tv_sec
#define ut_addr ut_addr_v6[0]
#define setutent setutxent
#define endutent endutxent
#define getutent getutxent
#define getutid getutxid
#define getutline getutxline
#define pututline pututxline
#define utmpname utmpxname
#define updwtmp updwtmpx

int login_tty(int);
