/* The records of who is logged in. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <bits/timeval.h>
#include <paths.h>

#define _PATH_UTMPX _PATH_UTMP
#define _PATH_WTMPX _PATH_WTMP
#define UTMPX_FILE _PATH_UTMP
#define WTMPX_FILE _PATH_WTMP

#define EMPTY 0
#define RUN_LVL 1
#define BOOT_TIME 2
#define NEW_TIME 3
#define OLD_TIME 4
#define INIT_PROCESS 5
#define LOGIN_PROCESS 6
#define USER_PROCESS 7
#define DEAD_PROCESS 8
#define ACCOUNTING 9

struct utmpx {
    short ut_type;
    pid_t ut_pid;
    char ut_line[32], ut_id[4], ut_user[32], ut_host[256];
    struct {
        short e_termination, e_exit;
    } ut_exit;
#ifdef __x86_64__
    /* The files are shared with 32-bit programs. */
    int ut_session;
    struct {
        unsigned tv_sec;
        int tv_usec;
    } ut_tv;
#else
    long ut_session;
    struct timeval ut_tv;
#endif
    int ut_addr_v6[4];
    char __reserved[20];
};

void setutxent(void);
void endutxent(void);
struct utmpx *getutxent(void);
struct utmpx *getutxid(const struct utmpx *);
struct utmpx *getutxline(const struct utmpx *);
struct utmpx *pututxline(const struct utmpx *);
int utmpxname(const char *);
void updwtmpx(const char *, const struct utmpx *);
