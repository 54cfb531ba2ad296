/* Case-blind comparison, bit search and the old BSD names of string functions. */
#pragma once
#include <bits/locale.h>
#include <bits/size.h>

int strcasecmp(const char *, const char *);
int strncasecmp(const char *, const char *, size_t);
int strcasecmp_l(const char *, const char *, locale_t);
int strncasecmp_l(const char *, const char *, size_t, locale_t);
int ffs(int);
int ffsl(long);
int ffsll(long long);
int bcmp(const void *, const void *, size_t);
void bcopy(const void *, void *, size_t);
void bzero(void *, size_t);
char *index(const char *, int);
char *rindex(const char *, int);

#if defined __OPTIMIZE__ && defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 0
#include <bits/fortify/strings.h>
#endif
