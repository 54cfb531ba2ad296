/* Setting a file's times in whole seconds. */
#pragma once
#include <bits/timespec.h>

struct utimbuf {
    time_t actime, modtime;
};

int utime(const char *, const struct utimbuf *);
