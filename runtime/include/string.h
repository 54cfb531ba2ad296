/* String handling (C17 7.24), with the POSIX and GNU additions that programs commonly use. */
#pragma once
#include <bits/locale.h>
#include <bits/size.h>

void *memcpy(void *__restrict, const void *__restrict, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void *memchr(const void *, int, size_t);
size_t strlen(const char *);
char *strcpy(char *__restrict, const char *__restrict);
char *strncpy(char *__restrict, const char *__restrict, size_t);
char *strcat(char *__restrict, const char *__restrict);
char *strncat(char *__restrict, const char *__restrict, size_t);
int strcmp(const char *, const char *);
int strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *__restrict, const char *__restrict, size_t);
char *strchr(const char *, int);
char *strrchr(const char *, int);
char *strstr(const char *, const char *);
char *strpbrk(const char *, const char *);
size_t strspn(const char *, const char *);
size_t strcspn(const char *, const char *);
char *strtok(char *__restrict, const char *__restrict);
char *strerror(int);

void *memccpy(void *__restrict, const void *__restrict, int, size_t);
size_t strnlen(const char *, size_t);
char *stpcpy(char *__restrict, const char *__restrict);
char *stpncpy(char *__restrict, const char *__restrict, size_t);
char *strdup(const char *);
char *strndup(const char *, size_t);
char *strtok_r(char *__restrict, const char *__restrict, char **__restrict);
char *strsep(char **__restrict, const char *__restrict);
char *strsignal(int);
void explicit_bzero(void *, size_t);
int strcoll_l(const char *, const char *, locale_t);
size_t strxfrm_l(char *__restrict, const char *__restrict, size_t, locale_t);
char *strerror_l(int, locale_t);

/* As in glibc, _GNU_SOURCE selects the strerror_r that returns the text. */
#ifdef _GNU_SOURCE
char *strerror_r(int, char *, size_t);
void *mempcpy(void *__restrict, const void *__restrict, size_t);
void *memrchr(const void *, int, size_t);
void *memmem(const void *, size_t, const void *, size_t);
char *strchrnul(const char *, int);
char *strcasestr(const char *, const char *);
void *rawmemchr(const void *, int);
int strverscmp(const char *, const char *);
#define strdupa(text) strndupa(text, (size_t)-1)
#define strndupa(text, most) __extension__({ \
    const char *__text = (text); \
    size_t __length = strnlen(__text, most); \
    char *__copy = (char *)__builtin_alloca(__length + 1); \
    __copy[__length] = '\0'; \
    (char *)memcpy(__copy, __text, __length); })
#else
int __xpg_strerror_r(int, char *, size_t);
#define strerror_r __xpg_strerror_r
#endif

#ifndef __STRICT_ANSI__
#include <strings.h>
#endif

#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined __APPLE__
size_t strlcpy(char *__restrict, const char *__restrict, size_t);
size_t strlcat(char *__restrict, const char *__restrict, size_t);
#endif

#if defined __OPTIMIZE__ && defined _FORTIFY_SOURCE && _FORTIFY_SOURCE > 0
#include <bits/fortify/string.h>
#endif
