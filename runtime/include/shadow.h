/* The database of hashed passwords, which is /etc/shadow alone. */
#pragma once
#ifndef __linux__
#error only Linux has this header
#endif
#include <bits/size.h>
#include <paths.h>

/* A number that is not given is -1. */
struct spwd {
    char *sp_namp, *sp_pwdp;
    long sp_lstchg, sp_min, sp_max, sp_warn, sp_inact, sp_expire;
    unsigned long sp_flag;
};

struct spwd *getspnam(const char *);
int getspnam_r(const char *, struct spwd *, char *, size_t, struct spwd **);
struct spwd *getspent(void);
void setspent(void);
void endspent(void);

struct __file;
struct spwd *fgetspent(struct __file *);
int putspent(const struct spwd *, struct __file *);
