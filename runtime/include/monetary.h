/* Amounts of money as text. */
#pragma once
#include <bits/locale.h>
#include <sys/types.h>

ssize_t strfmon(char *__restrict, size_t, const char *__restrict, ...);
ssize_t strfmon_l(char *__restrict, size_t, locale_t, const char *__restrict, ...);
