/* Asking DNS for records of any type. Each call reads /etc/resolv.conf anew, so there is no _res. */
#pragma once
#include <arpa/nameser.h>
#include <netinet/in.h>

#define _PATH_RESCONF "/etc/resolv.conf"
#define MAXNS 3

int res_init(void);
int res_query(const char *, int, int, unsigned char *, int);
int res_search(const char *, int, int, unsigned char *, int);
int res_mkquery(int, const char *, int, int, const unsigned char *, int, const unsigned char *, unsigned char *, int);
int dn_expand(const unsigned char *, const unsigned char *, const unsigned char *, char *, int);
int dn_skipname(const unsigned char *, const unsigned char *);
