/* Converting text between the encodings of Unicode, Latin-1 and ASCII. */
#pragma once
#include <bits/size.h>

typedef void *iconv_t;

iconv_t iconv_open(const char *, const char *);
size_t iconv(iconv_t, char **__restrict, size_t *__restrict, char **__restrict, size_t *__restrict);
int iconv_close(iconv_t);
